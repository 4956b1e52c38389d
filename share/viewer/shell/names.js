/* Names of regions, call paths and locations, short enough to read. */
import {formatTime} from './format.js';

const LOOP = 'loop at ';

/**
 * A C++ name without its return type, template arguments and parameters: "ns::Grid<…>::sweep". Other names stay.
 * @param {string} name
 * @returns {string}
 */
export function shortName(name) {
    if (name.startsWith(LOOP))
        return LOOP + shortName(name.slice(LOOP.length));
    if (!/^[\w(][^@]*(::|\w<.*>|\w\(.*\))/.test(name))
        return name;
    let short = '', depth = 0;
    for (const [token] of name.matchAll(/operator(?:\(\)|[<>=-]+| )|\(anonymous namespace\)::|[^]/g)) {
        if (token === '<' || token === '(')
            short += depth++ === 0 && token === '<' ? '<…>' : '';
        else if (token === '>' || token === ')')
            depth--;
        else if (depth === 0 && !token.startsWith('(anonymous'))
            short += token;
    }
    if (depth !== 0)
        return name;
    short = short.replace(/ const\b/g, '');
    return short.replace(/^(?:(?!operator)[\w:<…>*&]+ )+(?=[\w:]+(?:<…>|::))/, '') || name;
}

/**
 * Splits each name after the words that it shares with another, so that those can give way when there is no room.
 * @param {string[]} names
 * @returns {(name: string) => string[]}
 */
export function splitWhereTheyDiffer(names) {
    const LEAST_SHARED = 10, sorted = [...new Set(names)].sort(), places = new Map(sorted.map((name, i) => [name, i]));
    return name => {
        const place = places.get(name) ?? NaN;
        const shared = Math.max(...[sorted[place - 1], sorted[place + 1]].map((other = '') =>
            [...Array(name.length).keys()].find(i => name[i] !== other[i]) ?? name.length - 1));
        const start = /^.*[^\p{L}\d]|^.*\p{Ll}(?=\p{Lu})/u.exec(name.slice(0, shared))?.[0] ?? '';
        // One long word has no better place than shortly before the difference.
        const length = shared - start.length > LEAST_SHARED ? shared - LEAST_SHARED / 2 : start.length;
        return length < LEAST_SHARED ? [name] : [name.slice(0, length), name.slice(length)];
    };
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * "halo.c:42", where the call path's parent calls it; empty if that is not known.
 * @param {{file?: string, line?: number}} callpath
 */
export function siteName({file, line}) {
    return file ? baseName(file) + (line ? `:${line}` : '') : '';
}

/**
 * A call path's last step, to be read after its function: a loop without a source line is "loop at +0xc0".
 * @param {Model} model
 * @param {number} callpath
 */
export function stepName(model, callpath) {
    return shortName(model.callpaths[callpath].name).replace(/^(loop at ).*(?=\+0x[0-9a-f]+$)/, '$1');
}

/**
 * "main › solve › MPI_Recv".
 * @param {Model} model
 * @param {number} callpath
 */
export function callpathName(model, callpath) {
    return model.pathTo(callpath).map(step => stepName(model, step)).join(' › ') || 'Whole program';
}

/**
 * "rank 3", or "rank 3, thread 1" if there are threads, or "rank 3, device 0, stream 1".
 * @param {Model} model
 * @param {number} location
 */
export function locationName(model, location) {
    const {rank, thread, kind, device, stream} = model.locations[location];
    if (kind === 'accelerator')
        return `rank ${rank}, ${device === undefined ? `stream ${thread}` : `device ${device}, stream ${stream}`}`;
    return model.hasThreads ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}

const LEAST_SILENCE = 0.1;

/**
 * How long no call returned at the end of a run that was cut off; 0 if that was not long.
 * @param {Model} model
 */
export function finalSilence({fields: {run, post_mortem: end}}) {
    const silence = (end?.duration ?? 0) - (run?.duration ?? 0);
    return silence >= LEAST_SILENCE ? silence : 0;
}

/**
 * What the cube's values cover: "the whole run", "the first 224 ms".
 * @param {Model} model
 */
export function scopeName(model) {
    const {during, only_region: region, run} = model.fields;
    const time = during ? `${formatTime(during.from)} to ${formatTime(during.until)}` :
        finalSilence(model) ? `the first ${formatTime(run?.duration ?? 0)}` : '';
    return [region, time].filter(part => part).join(' in ') || 'the whole run';
}
