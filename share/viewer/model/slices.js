import {packedPerUnit} from './fields.js';
import {holdersOf} from './locations.js';
import {Table, sumRows} from './rows.js';

/**
 * The metrics over time. Both tables give `values[row * count + slice]`, in the metric's unit. A view that shows them
 * also shows `formatPrecision` of the result.
 */
export class Slices {
    /**
     * @param {Model} model
     * @param {{bounds: number[], group_size: number}} field
     * @param {import('./model.js').Tables} tables
     */
    constructor(model, field, tables) {
        this.model = model;
        this.bounds = field.bounds;
        this.count = field.bounds.length - 1;
        this.groupSize = field.group_size;
        this.groupCount = Math.ceil(model.locations.length / this.groupSize);
        this.locationTable = new Table(tables.slices_by_location);
        this.callpathTable = new Table(tables.slices_by_callpath);
    }

    /**
     * The whole slices that come nearest to the time filter, from `first` to before `end`. None if it misses the run.
     * @param {{from: number | null, until: number | null}} filter
     */
    chosen(filter) {
        const {bounds, count} = this, from = filter.from ?? -Infinity, until = filter.until ?? Infinity;
        const inside = (/** @type {number} */ slice) =>
            Math.min(bounds[slice + 1], until) - Math.max(bounds[slice], from);
        const all = [...Array(count).keys()];
        const mostly = all.filter(slice => 2 * inside(slice) >= bounds[slice + 1] - bounds[slice]);
        if (mostly.length)
            return {first: mostly[0], end: mostly[mostly.length - 1] + 1};
        const best = all.reduce((a, b) => inside(b) > inside(a) ? b : a);
        return inside(best) > 0 ? {first: best, end: best + 1} : {first: 0, end: 0};
    }

    /**
     * A row for each location, over all call paths.
     * @param {number} metric
     * @param {boolean} [inclusive] With the child metrics.
     */
    byLocation(metric, inclusive = true) {
        const rows = this.model.metricParts(metric, inclusive).flatMap(part => this.locationTable.rows(part));
        return this.sum(rows, metric, this.model.locations.length, holdersOf(this.model, metric));
    }

    /**
     * A row for each group of `groupSize` locations, over these call paths.
     * @param {number} metric
     * @param {boolean} inclusive
     * @param {number[]} callpaths Such as `model.callpathParts` gives.
     */
    byCallpath(metric, inclusive, callpaths) {
        const rows = this.model.metricParts(metric, inclusive)
            .flatMap(part => callpaths.map(callpath => this.callpathTable.row(part, callpath)));
        const sum = this.sum(rows, metric, this.groupCount,
            this.groupSize === 1 ? holdersOf(this.model, metric) : undefined);
        return {...sum, groupSize: sum.groupSize > 1 ? sum.groupSize * this.groupSize : 1};
    }

    /**
     * @param {(import('./rows.js').PackedRow | undefined)[]} rows
     * @param {number} metric
     * @param {number} width
     * @param {number[]} [holders]
     */
    sum(rows, metric, width, holders) {
        return sumRows(rows,
            {width, stride: this.count, divisor: packedPerUnit(this.model.metrics[metric].unit), holders});
    }
}
