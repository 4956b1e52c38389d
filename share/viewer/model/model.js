/* The cube as the views see it. Values are in their metric's unit, times in seconds. */
import {packedPerUnit} from './fields.js';
import {findShown, holdersOf, isStream, numberStreams} from './locations.js';
import {Table, sumRows} from './rows.js';
import {Slices} from './slices.js';
import {inclusiveValues, linkChildren, pathTo, rootsOf, subtree} from './trees.js';

/**
 * @typedef {import('./rows.js').PackedRow} PackedRow
 * @typedef {'severity' | 'subtrees' | 'regions' | 'slices_by_location' | 'slices_by_callpath'} TableName
 * @typedef {Record<TableName, PackedRow[]>} Tables
 * @typedef {{metric: number, metricInclusive: boolean, callpath: number, callpathInclusive: boolean}} Selection
 */

/**
 * A loop is part of its function. So is an inlined function that the list of hot functions counts for its caller.
 * @param {Model} model
 */
function findFunctions({callpaths, regions, fields: {hotspots = []}}) {
    const counted = new Map(hotspots.flatMap(({callpath, callpaths: parts = []}) =>
        parts.map(part => [part, callpaths[callpath].region])));
    /** @type {number[]} */
    const functions = [];
    callpaths.forEach(({parent, region}, callpath) => {
        const isPart = regions[region].kind === 'loop' || (counted.get(callpath) ?? region) !== region;
        functions.push(isPart && parent >= 0 ? functions[parent] : callpath);
    });
    return functions;
}

export class Model {
    /**
     * @param {import('./fields.js').Fields} fields
     * @param {Tables | null} tables Null in a page that has only fields.
     * @param {Record<string, Record<number, string>> | null} sources Lines by file and number; null if unwanted.
     */
    constructor(fields, tables, sources) {
        this.fields = fields;
        this.sources = new Map(Object.entries(sources ?? {}));
        this.omitsSources = sources === null;
        this.hasCube = tables !== null;
        this.findings = fields.findings ?? [];
        this.regions = fields.regions ?? [];
        this.devices = fields.devices ?? [];
        this.locations = numberStreams(fields);
        this.rankCount = new Set(this.locations.map(location => location.rank)).size;
        this.threadCount = this.locations.filter(({kind = 'thread'}) => kind === 'thread').length;
        this.hasThreads = this.threadCount > this.rankCount;
        this.callpaths = linkChildren((fields.callpaths ?? []).map(callpath =>
            ({...callpath, parent: callpath.parent ?? -1, name: this.regions[callpath.region].name})));
        this.metricIndices = new Map(fields.metrics?.map((metric, index) => [metric.id, index]));
        this.metrics = linkChildren((fields.metrics ?? []).map(metric =>
            ({...metric, parent: this.metricIndices.get(metric.parent ?? '') ?? -1, own: 0, total: 0})));
        /** @type {number[]} */
        this.shownLocations = findShown(this);
        /** @type {boolean} */
        this.hasStreams = this.shownLocations.some(location => isStream(this.locations[location]));

        this.severity = new Table(tables?.severity ?? []);
        this.subtreeSums = new Table(tables?.subtrees ?? []);
        this.regionSums = new Table(tables?.regions ?? []);
        this.isNarrowed = false;
        this.sumMetrics();
        /** By call path, the one of the function whose own time it is. */
        this.functionOf = findFunctions(this);
        /** The call paths of kernels and copies. */
        this.onDevices = new Set(this.metrics.flatMap((_, metric) =>
            this.isDeviceTime(metric) ? this.severity.rows(metric).map(([, callpath]) => callpath) : []));
        /** @type {Slices | null} */
        this.slices = tables && fields.slices ? new Slices(this, fields.slices, tables) : null;
    }

    sumMetrics() {
        const own = Float64Array.from(this.metrics, (_, metric) =>
            this.severity.rows(metric).reduce((sum, row) => sum + row[2], 0));
        const totals = inclusiveValues(this.metrics, own);
        this.metrics = this.metrics.map((metric, index) => ({...metric,
            own: own[index] / packedPerUnit(metric.unit), total: totals[index] / packedPerUnit(metric.unit)}));
    }

    /**
     * The same model with only some of its values.
     * @param {import('./figures.js').Counts} counts
     * @returns {Model}
     */
    narrowed(counts) {
        const severity = this.severity.filter(counts), cut = new Set();
        for (const [metric, callpath] of this.severity.byMetric.flatMap(rows => [...rows.values()])) {
            // A ready sum is of no use once a row below it is left out.
            for (let top = callpath; !counts(metric, callpath) && !cut.has(`${metric} ${top}`);) {
                cut.add(`${metric} ${top}`);
                top = this.callpaths[top]?.parent ?? -1;
            }
        }
        const model = Object.assign(Object.create(this), {isNarrowed: true, severity, regionSums: new Table([]),
            subtreeSums: this.subtreeSums.filter((metric, top) => !cut.has(`${metric} ${top}`))});
        model.slices = this.slices && Object.assign(Object.create(this.slices),
            {model, callpathTable: this.slices.callpathTable.filter(counts)});
        model.sumMetrics();
        return model;
    }

    /**
     * -1 if there is no such metric.
     * @param {string} id
     */
    metricIndex(id) {
        return this.metricIndices.get(id) ?? -1;
    }

    /**
     * Whether it is the time of streams.
     * @param {number} metric
     */
    isDeviceTime(metric) {
        return pathTo(this.metrics, metric).some(step => this.metrics[step].id === 'device_time');
    }

    /**
     * The metrics whose own values make up a selection.
     * @param {number} metric
     * @param {boolean} inclusive
     */
    metricParts(metric, inclusive) {
        return inclusive ? subtree(this.metrics, metric) : [metric];
    }

    /**
     * Likewise for a call path, or the whole program for -1.
     * @param {number} callpath
     * @param {boolean} inclusive
     */
    callpathParts(callpath, inclusive) {
        return inclusive || callpath < 0 ? subtree(this.callpaths, callpath) : [callpath];
    }

    /**
     * The call paths from the root down to this one.
     * @param {number} callpath
     */
    pathTo(callpath) {
        return pathTo(this.callpaths, callpath);
    }

    /**
     * Each call path's value without its callees, over all locations. Always exact.
     * @param {number} metric
     * @param {boolean} inclusive
     */
    byCallpath(metric, inclusive) {
        const values = new Float64Array(this.callpaths.length), divisor = packedPerUnit(this.metrics[metric].unit);
        for (const part of this.metricParts(metric, inclusive)) {
            for (const [, callpath, total] of this.severity.rows(part))
                values[callpath] += total;
        }
        return values.map(value => value / divisor);
    }

    /**
     * Each region's value as a function, and the call path that has the most of it; -1 if it is only part of others.
     * @param {number} metric
     * @param {boolean} inclusive
     */
    byFunction(metric, inclusive) {
        const values = this.byCallpath(metric, inclusive), sums = this.regions.map(() => ({value: 0, callpath: -1}));
        this.functionOf.forEach((owner, callpath) => {
            const sum = sums[this.callpaths[owner].region];
            sum.value += values[callpath];
            if (sum.callpath < 0 || values[callpath] > values[sum.callpath])
                sum.callpath = callpath;
        });
        return sums;
    }

    /**
     * Each location's value.
     * @param {Selection} selection Such as the state.
     */
    byLocation({metric, metricInclusive, callpath, callpathInclusive}) {
        return this.sumParts(metric, metricInclusive, part =>
            callpathInclusive || callpath < 0 ? this.subtreeRows(part, callpath) : [this.severity.row(part, callpath)]);
    }

    /**
     * Each location's value in a function, wherever it is called from: with its loops, but without its callees.
     * @param {number} metric
     * @param {boolean} inclusive
     * @param {number} region
     */
    byLocationInRegion(metric, inclusive, region) {
        const {callpaths, functionOf} = this;
        const belongs = (/** @type {number} */ callpath) => callpaths[functionOf[callpath]].region === region;
        const isWhole = callpaths.every((each, callpath) => each.region !== region || belongs(callpath));
        return this.sumParts(metric, inclusive, part => {
            const stored = isWhole ? this.regionSums.row(part, region) : undefined;
            return [stored, ...this.severity.rows(part).filter(([, callpath]) =>
                belongs(callpath) && !(stored && callpaths[callpath].region === region))];
        });
    }

    /**
     * @param {number} metric
     * @param {boolean} inclusive
     * @param {(part: number) => (PackedRow | undefined)[]} rowsOf
     */
    sumParts(metric, inclusive, rowsOf) {
        const parts = this.metricParts(metric, inclusive).filter(part => this.severity.byMetric[part]);
        return sumRows(parts.flatMap(rowsOf),
            {width: this.locations.length, stride: 1, divisor: packedPerUnit(this.metrics[metric].unit),
                holders: holdersOf(this, metric)});
    }

    /**
     * Rows that add up to a subtree. Large subtrees come ready summed, which bounds the work for a click.
     * @param {number} metric
     * @param {number} top
     */
    subtreeRows(metric, top) {
        const rows = [], pending = [top];
        for (const callpath of pending) {
            const stored = this.subtreeSums.row(metric, callpath);
            rows.push(stored ?? this.severity.row(metric, callpath));
            if (!stored)
                (this.callpaths[callpath]?.children ?? rootsOf(this.callpaths)).forEach(child => pending.push(child));
        }
        return rows;
    }
}
