/* The --window that gives detail for the time in view, or for as much of it as a report has room for. */
import {element} from '../shell/dom.js';
import {secondsText} from '../shell/format.js';

/** Within a part the events are taken to be even. They are not, so only this much of the room is planned with. */
const SAFE_SHARE = 0.5;

/**
 * The latest end for a window from `from`.
 * @param {import('./data.js').Timeline} timeline
 * @param {{room: number, parts: number[]}} load
 * @param {number} from
 */
function fittingEnd({events: span}, {room, parts}, from) {
    const width = (span.until - span.from) / parts.length, first = Math.floor((from - span.from) / width);
    let part = first, sum = 0;
    while (part < parts.length && (sum += parts[part]) <= room)
        part++;
    if (part === parts.length)
        return span.until;
    const densest = Math.max(...parts.slice(Math.max(0, first - 1), part + 2));
    return Math.max(span.from + part * width, from + SAFE_SHARE * room * width / densest);
}

/**
 * @param {import('./data.js').Timeline} timeline
 * @param {import('./data.js').Span} view
 * @param {string} calls What the window would hold, as in "every call".
 * @returns {Child[]}
 */
export function adviseWindow(timeline, view, calls) {
    const {load, events: span} = timeline;
    const from = Math.max(view.from, span.from), wanted = Math.min(view.until, span.until);
    if (from >= wanted)
        return [];
    if (load && load.room <= 0)
        return [' A report has no room for the calls of so many locations; write ',
            element('code', {}, '-o FILE.perfetto.json')];
    const end = load ? fittingEnd(timeline, load, from) : wanted;
    // Rounding the times must not reach into the next part.
    const until = end >= wanted ? wanted : from + 0.99 * (end - from);
    const window = [from, until].map(time => secondsText(time / 1e9, (until - from) / 1e9)).join('-');
    return [until === wanted ? ` For ${calls} in view, run patan with ` :
        ` A report has no room for ${calls} in view. For the first of them, run patan with `,
    element('code', {}, `--window ${window}`)];
}
