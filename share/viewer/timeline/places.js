/* The places worth a jump: each finding's worst instance, and the other windows of detail. */
import {unzoomed} from '../messages/filters.js';
import {element} from '../shell/dom.js';
import {formatTime} from '../shell/format.js';
import {locationName} from '../shell/names.js';
import {setState} from '../shell/state.js';
import {timeFilter} from './frame.js';
import {scaled} from './gestures.js';

const READABLE_ROWS = 32, NEIGHBOURS = 4, CONTEXT = 3;
/** @type {Record<string, string>} */
const WINDOW_NAMES = {requested: 'Your window', sample: 'A sample'};

/**
 * @param {Timeline} timeline
 * @param {Span} span
 * @param {Partial<State>} changes
 */
function show(timeline, span, changes) {
    setState({...changes, ...timeFilter(span, timeline.span), options: {...unzoomed(), ...changes.options}});
}

/**
 * A rank filter for some ranges of locations.
 * @param {Model} model
 * @param {number[][]} ranges
 */
function ranksOf({locations}, ranges) {
    const rank = (/** @type {number} */ location) =>
        locations[Math.max(0, Math.min(locations.length - 1, location))].rank;
    /** @type {number[][]} */
    const joined = [];
    for (const [first, last] of ranges.map(range => range.map(rank)).sort((a, b) => a[0] - b[0])) {
        if (joined.length && first <= joined[joined.length - 1][1] + 1)
            joined[joined.length - 1][1] = last;
        else
            joined.push([first, last]);
    }
    const isAll = joined[0][0] === rank(0) && joined[0][1] === rank(Infinity);
    return isAll ? '' : joined.map(([first, last]) => first === last ? first : `${first}-${last}`).join(', ');
}

/**
 * @param {Model} model
 * @param {Timeline} timeline
 * @param {number} finding
 */
export function showFinding(model, timeline, finding) {
    const worst = model.findings[finding]?.worst;
    if (!worst)
        return;
    const options = {jumped: String(finding)};
    if (timeline.turns?.finding === finding) {
        show(timeline, timeline.turns, {finding, options, ranks: ''});
        return;
    }
    const window = timeline.windows.find(candidate => candidate.finding === finding) ?? timeline.span;
    const around = scaled({from: worst.from * 1e9, until: worst.until * 1e9}, CONTEXT);
    const span = {from: Math.max(around.from, window.from), until: Math.min(around.until, window.until)};
    const near = [worst.location, worst.cause_location ?? worst.location].map(at => [at - NEIGHBOURS, at + NEIGHBOURS]);
    const ranks = model.shownLocations.length <= READABLE_ROWS ? '' : ranksOf(model, near);
    show(timeline, span, {finding, options, ranks});
}

/**
 * @param {Model} model
 * @param {Timeline} timeline
 */
export function createPlaces(model, timeline) {
    const findings = model.findings.flatMap(({worst}, finding) => worst ? [{
        name: `Finding ${finding + 1}: ${model.metrics[model.metricIndex(worst.metric)].name}, ` +
            `${formatTime(worst.until - worst.from)} on ${locationName(model, worst.location)}`,
        show: () => showFinding(model, timeline, finding),
    }] : []);
    const others = timeline.windows.filter(window => window.reason in WINDOW_NAMES && window !== timeline.turns);
    const windows = others.map(window => ({
        name: `${WINDOW_NAMES[window.reason]}${window.narrowed ? ', narrowed' : ''}: ` +
            `${formatTime((window.until - window.from) / 1e9)} at ${formatTime(window.from / 1e9)}`,
        show: () => show(timeline, window, {ranks: ranksOf(model, window.locations)}),
    }));
    const phase = model.fields.working_phase;
    const phases = phase ? [{
        name: 'The run without start-up and shutdown',
        show: () => show(timeline, {from: phase.from * 1e9, until: phase.until * 1e9}, {}),
    }] : [];
    const places = [...phases, ...windows, ...findings];
    const list = element('select', {id: 'places', 'aria-label': 'Go to', hidden: !places.length},
        element('option', {hidden: true}, 'Go to…'), ...places.map(({name}) => element('option', {}, name)));
    list.addEventListener('change', () => places[list.selectedIndex - 1]?.show());
    // The arrow keys go on from the last choice. The pointer starts afresh, so that it can choose the same again.
    const forget = (/** @type {Event} */ {target}) => target === list && (list.selectedIndex = 0);
    list.addEventListener('blur', forget);
    list.addEventListener('pointerdown', forget);
    return list;
}
