/* The findings, each of which leads to the other views. */
import {selectFigure} from '../model/figures.js';
import {isStream} from '../model/locations.js';
import {patanCommand} from '../shell/command.js';
import {breakable, element, prose} from '../shell/dom.js';
import {formatPercent, formatPlural, formatRanks, formatTime} from '../shell/format.js';
import {callpathName, locationName, shortName, siteName, stepName} from '../shell/names.js';
import {getState, setState} from '../shell/state.js';
import {planCard, predictedRun} from './prediction.js';

/** @type {Record<string, string>} */
const KINDS = {cause: 'Cause of waiting', serial: 'Serial section', symptom: 'Pattern', transfer: 'Data transfer',
    grain: 'Too fine a grain'};
/** @type {Record<string, string>} */
const REMEDIES = {overlap: 'Taking turns', nonblocking: 'Blocking send', remove: 'Needless barrier',
    placement: 'Placement', io: 'File access', device: 'Use of a device'};
/** @type {Record<string, string>} */
const MEMORY = {limit: 'Near a memory limit', growth: 'Growing memory', imbalance: 'Uneven memory'};
const PATH_STEPS = 3, FEW_RANKS = 4;

/**
 * Opens a view on a metric and a call path, without the filters and searches that could hide them.
 * @param {Model} model
 * @param {string} metric
 * @param {Partial<State>} [selection]
 */
export function navigate(model, metric, selection) {
    const {theme = '', values = ''} = getState().options;
    setState({view: 'cube', metric: Math.max(0, model.metricIndex(metric)), metricInclusive: true, callpath: -1,
        callpathInclusive: true, location: -1, finding: -1, figure: '', from: null, until: null, ranks: '', call: '',
        minSize: null, maxSize: null, ...selection, options: {theme, values, ...selection?.options}});
}

/**
 * Opens the Cube on what a figure sums up.
 * @param {Model} model
 * @param {string} figure Its name, as in model/figures.js.
 */
export function openFigure(model, figure) {
    navigate(model, '', selectFigure(model, figure));
}

/**
 * @param {Model} model
 * @param {number} index
 * @param {string} view
 */
function selectFinding(model, index, view) {
    const {metric, callpath = -1, callpaths = [], ranks} = model.findings[index];
    const hasCallees = model.callpathParts(callpath, true).slice(1).some(callee => callpaths.includes(callee));
    const isOnStreams = model.isDeviceTime(model.metricIndex(metric)) || model.onDevices.has(callpath);
    const location = model.shownLocations.find(at =>
        model.locations[at].rank === ranks[0] && isStream(model.locations[at]) === isOnStreams) ?? -1;
    navigate(model, metric, {view, finding: index, callpath, callpathInclusive: callpath < 0 || hasCallees,
        ...view !== 'timeline' && selectFigure(model, `finding-${index}`),
        location: ranks.length === 1 ? location : -1});
}

/**
 * @param {Model} model
 * @param {number} callpath
 */
export function placeOf(model, callpath) {
    const path = model.pathTo(callpath), site = siteName(model.callpaths[callpath]);
    const steps = path.slice(-PATH_STEPS).map((step, index) =>
        index ? stepName(model, step) : shortName(model.callpaths[step].name));
    return element('span', {title: callpathName(model, callpath)},
        ...breakable([...path.length > PATH_STEPS ? ['…'] : [], ...steps].join(' › ')),
        site && !steps.at(-1)?.endsWith(site) && ` (${site})`);
}

/**
 * @param {Model} model
 * @param {NonNullable<Finding['worst']>} worst
 */
function describeWorst(model, {from, until, location, cause_location: cause, callpath}) {
    return `At ${formatTime(from)}, ${locationName(model, location)} waited ${formatTime(until - from)}` +
        (cause === undefined ? '' : ` for ${locationName(model, cause)}`) +
        (callpath === undefined ? '.' : ` in ${shortName(model.callpaths[callpath].name)}.`);
}

/** @param {NonNullable<Finding['trend']>} trend */
function describeTrend({kind, from, until}) {
    return kind === 'growing' ? 'Keeps growing' : `From ${formatTime(from)} to ${formatTime(until)}`;
}

/** @param {Finding} finding */
function findingTitle({kind, metric, remedy = ''}) {
    return metric === 'comp' ? 'Hot function' : metric === 'device_kernels' ? 'Hot kernel' :
        REMEDIES[remedy] ?? KINDS[kind] ?? kind;
}

/**
 * @param {Model} model
 * @param {Finding} finding
 * @param {number} index
 */
function findingItem(model, finding, index) {
    const fact = (/** @type {string} */ term, /** @type {Child[]} */ ...text) =>
        [element('dt', {}, term), element('dd', {class: term === 'Try' && 'advice'}, ...text)];
    const predicted = predictedRun(model, finding);
    const tabs = [...document.querySelectorAll('#tab-cube, #tab-time, #tab-timeline')];
    const links = tabs.map(tab =>
        element('button', {class: 'link', value: tab.id.slice('tab-'.length)}, tab.textContent));
    // The click that ends marking some text is not meant to leave the page.
    const onclick = (/** @type {MouseEvent} */ {target}) => target instanceof HTMLButtonElement ?
        selectFinding(model, index, target.value) :
        String(window.getSelection()) || selectFinding(model, index, 'cube');
    return element('li', {class: 'card finding', onclick},
        element('span', {class: 'order'}, String(index + 1)),
        element('div', {},
            element('div', {class: 'tags'}, element('b', {}, findingTitle(finding)),
                finding.ranks.length > 0 && element('span', {class: 'tag'},
                    finding.ranks.length > FEW_RANKS ? formatPlural(finding.ranks.length, 'rank') :
                        formatRanks(finding.ranks)),
                finding.trend && element('span', {class: 'tag trend'}, describeTrend(finding.trend)),
                element('span', {class: 'links'}, ...links)),
            element('p', {}, ...prose(finding.text)),
            element('dl', {}, ...fact('Try', ...prose(finding.advice)),
                ...finding.callpath === undefined ? [] : fact('Where', placeOf(model, finding.callpath)),
                ...finding.worst ? fact('Worst', describeWorst(model, finding.worst)) : [],
                ...predicted ? fact('If fixed', predicted) : [],
                ...finding.changes ? fact('See', patanCommand(model, {changes: finding.changes})) : [])),
        element('div', {class: 'cost'}, element('b', {}, formatPercent(finding.share)),
            finding.metric === 'device_kernels' ? 'of the devices’ time' : 'of the run',
            ...finding.gain > 0 ? [element('b', {class: 'gain'}, formatTime(finding.gain)),
                finding.remedy && !finding.changes ? 'to gain at most' : 'to gain'] : []));
}

/**
 * It costs no time, so no other view has anything to show of it.
 * @param {Finding} finding
 * @param {number} index
 */
function memoryItem({memory = '', text, advice}, index) {
    return element('li', {class: 'card finding of-memory'}, element('span', {class: 'order'}, String(index + 1)),
        element('div', {}, element('div', {class: 'tags'}, element('b', {}, MEMORY[memory] ?? 'Memory')),
            element('p', {}, text),
            element('dl', {}, element('dt', {}, 'Try'), element('dd', {class: 'advice'}, advice))),
        element('div', {class: 'cost'}, 'No time to gain'));
}

/** @param {Model} model */
export function createFindings(model) {
    const items = model.findings.map((finding, index) =>
        finding.memory ? memoryItem(finding, index) : findingItem(model, finding, index));
    const verdict = model.fields.verdict ?? (items.length ? '' : 'No wait or overhead is large enough to report.');
    return {
        root: model.fields.findings && element('section', {id: 'findings'},
            element('h2', {}, 'Findings', items.length > 1 && element('small', {}, 'by what fixing them would gain')),
            verdict && element('p', {class: 'card muted'}, verdict),
            items.length > 0 && element('ol', {}, ...items), planCard(model)),
        /** @param {number} selected */
        select(selected) {
            items.forEach((item, index) => item.classList.toggle('selected', index === selected));
        },
    };
}
