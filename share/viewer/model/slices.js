import {packedPerUnit} from './fields.js';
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
     * A row for each location, over all call paths.
     * @param {number} metric
     * @param {boolean} [inclusive] With the child metrics.
     */
    byLocation(metric, inclusive = true) {
        const rows = this.model.metricParts(metric, inclusive).flatMap(part => this.locationTable.rows(part));
        return this.sum(rows, metric, this.model.locations.length);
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
        const sum = this.sum(rows, metric, this.groupCount);
        return {...sum, groupSize: sum.groupSize > 1 ? sum.groupSize * this.groupSize : 1};
    }

    /**
     * @param {(import('./rows.js').PackedRow | undefined)[]} rows
     * @param {number} metric
     * @param {number} width
     */
    sum(rows, metric, width) {
        return sumRows(rows, {width, stride: this.count, divisor: packedPerUnit(this.model.metrics[metric].unit)});
    }
}
