/* Sentences for a filter that lets nothing through, whatever the others say. */
import {element} from '../shell/dom.js';
import {formatRanks, formatTime} from '../shell/format.js';
import {setState} from '../shell/state.js';
import {callFilter, rankFilter} from './filters.js';

/**
 * Nothing if the time filter has a part of the events.
 * @param {Model} model
 * @param {State} state
 * @param {Span} events In seconds.
 * @returns {Child[]}
 */
export function missedTime(model, state, events) {
    const from = state.from ?? -Infinity, until = state.until ?? Infinity;
    if (Math.max(from, events.from) < Math.min(until, events.until))
        return [];
    const asked = state.from === null ? `up to ${formatTime(until)}`
        : `from ${formatTime(from)} ${state.until === null ? 'on' : `to ${formatTime(until)}`}`;
    const {during} = model.fields, covered = `from ${formatTime(events.from)} to ${formatTime(events.until)}`;
    if (!during && from >= events.until && from < events.from + (model.fields.post_mortem?.duration ?? 0))
        return [`Nothing is counted ${asked}, as no call returned after ${formatTime(events.until)}. `];
    // The number may have been read off an axis that has a smaller unit.
    const factor = [1e3, 1e6, 1e9].find(each => from / each >= events.from && from / each < events.until);
    const meant = factor && from >= events.until &&
        {from: from / factor, until: state.until && state.until / factor};
    return [during ? `Nothing is counted ${asked}: --during chose the time ${covered}. `
        : `There is nothing ${asked}: the run lasts ${covered}. `,
        ...meant ? ['A time without a unit is in seconds. ', element('button', {class: 'link', onclick: () =>
            setState(meant)}, `Show ${formatTime(meant.from)} to ${meant.until ? formatTime(meant.until) : 'the end'}`),
        ' '] : []];
}

/**
 * Likewise for all filters.
 * @param {Model} model
 * @param {State} state
 * @param {Span} events In nanoseconds.
 * @returns {Child[]}
 */
export function missedFilters(model, state, events) {
    const ranks = model.locations.map(({rank}) => rank), passesRank = rankFilter(state);
    const passesCall = callFilter(model, state);
    return [...missedTime(model, state, {from: events.from / 1e9, until: events.until / 1e9}),
        !ranks.some(rank => passesRank(rank, rank)) &&
            `No rank matches “${state.ranks}”: the run has ${formatRanks(ranks)}. `,
        state.call && !model.callpaths.some((_, callpath) => passesCall(callpath)) &&
            `No call has “${state.call}” in its name. `].filter(sentence => sentence);
}
