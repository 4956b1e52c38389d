/* Names of regions, call paths and locations, short enough to read. */

/**
 * A C++ name without its return type, template arguments and parameters: "ns::Grid<…>::sweep". Other names stay.
 * @param {string} name
 */
export function shortName(name) {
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
 * "main › solve › MPI_Recv".
 * @param {Model} model
 * @param {number} callpath
 */
export function callpathName(model, callpath) {
    return model.pathTo(callpath).map(step => shortName(model.callpaths[step].name)).join(' › ') || 'Whole program';
}

/**
 * "rank 3", or "rank 3, thread 1" if there are threads.
 * @param {Model} model
 * @param {number} location
 */
export function locationName(model, location) {
    const {rank, thread} = model.locations[location];
    return model.hasThreads ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}
