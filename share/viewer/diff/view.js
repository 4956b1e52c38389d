/* Two runs compared: the page of patan --diff. */
import {createSwitch} from '../shell/controls.js';
import {element, fill} from '../shell/dom.js';
import {getState, setOption, setState} from '../shell/state.js';
import {changeOf, changeTexts} from './change.js';
import {breakdownCard, deviceCards, findingsCard, runsCard} from './summary.js';
import {ChangeTree} from './tree.js';

const OWN = '.own';

/**
 * A metric without its children. That is what a finding about transfers is about: the calls' time that is not waiting.
 * @param {import('./change.js').Metric} metric
 * @param {import('./change.js').Metric[]} metrics
 */
function ownPart(metric, metrics) {
    const [before, after] = /** @type {const} */ (['before', 'after']).map(side => {
        const inChildren = new Map();
        for (const child of metrics.filter(({parent}) => parent === metric.id))
            child.callpaths.forEach((path, i) => inChildren.set(path, (inChildren.get(path) ?? 0) + child[side][i]));
        return metric[side].map((value, i) => changeOf(inChildren.get(metric.callpaths[i]) ?? 0, value));
    });
    return {...metric, id: metric.id + OWN, parent: metric.id, name: `${metric.name} (its own)`, before, after,
        meaning: `${metric.meaning} Without the patterns below it, such as waiting.`};
}

/**
 * @param {import('./change.js').Metric} metric
 * @param {import('./change.js').Metric[]} metrics
 * @returns {import('./change.js').Metric}
 */
function rootOf(metric, metrics) {
    const parent = metrics.find(({id}) => id === metric.parent);
    return parent ? rootOf(parent, metrics) : metric;
}

/**
 * The choices of a list, depth first and indented.
 * @param {import('./change.js').Metric[]} metrics
 */
function metricOptions(metrics) {
    /** @type {Map<string | null, number[]>} */
    const paths = new Map();
    metrics.forEach((metric, index) => paths.set(metric.id, [...paths.get(metric.parent) ?? [], index]));
    const order = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
        a.map((step, depth) => step - (b[depth] ?? -1)).find(difference => difference) ?? a.length - b.length;
    return [...paths.values()].sort(order).map(path => {
        const {id, name} = metrics[path[path.length - 1]];
        return element('option', {value: id}, '\u2003'.repeat(path.length - 1) + name);
    });
}

/**
 * @param {import('./change.js').Metric} metric
 * @param {import('./change.js').Divisors} divisors
 */
function totalSentence(metric, divisors) {
    const sum = (/** @type {'before' | 'after'} */ side) => metric[side].reduce((a, b) => a + b, 0) / divisors[side];
    const [before, after, change, relative] = changeTexts(sum('before'), sum('after'), metric.unit);
    return `${before} → ${after} (${relative || change})`;
}

/**
 * @param {HTMLElement} root
 * @param {Comparison} comparison
 * @returns {Draw}
 */
function mountComparison(root, comparison) {
    const {before, after, findings = []} = comparison;
    const ofTransfers = findings.flatMap(pair => [pair.before, pair.after])
        .flatMap(finding => finding?.kind === 'transfer' ? finding.metric : []);
    const metrics = comparison.metrics.flatMap(metric =>
        ofTransfers.includes(metric.id) ? [metric, ownPart(metric, comparison.metrics)] : metric);
    const tree = new ChangeTree(comparison.callpaths);
    const choice = element('select', {id: 'diff-metric'}, ...metricOptions(metrics));
    const search = element('input', {id: 'diff-search', type: 'search', placeholder: 'Search', 'aria-label': 'Search'});
    choice.addEventListener('change', () => setOption('compare', choice.value));
    search.addEventListener('input', () => setOption('search', search.value));
    const scope = createSwitch('Over the threads', {sum: 'Sum', mean: 'Mean'}, value => setOption('threads', value));
    const total = element('strong', {id: 'diff-total'}), meaning = element('p', {class: 'note'});
    const breakdown = element('div');
    let measured = '', searched = '', revealed = '';
    /** @type {import('./summary.js').Reveal} */
    const reveal = (callpath, {kind, metric}) => {
        const compare = kind === 'transfer' ? metric + OWN : metric;
        revealed = '';
        setState({options: {...getState().options, search: '', compare, shown: String(callpath)}});
        tree.focus(callpath);
    };
    fill(root, element('div', {class: 'diff-side'}, runsCard(comparison), breakdown, findingsCard(comparison, reveal)),
        metrics.length > 0 && element('section', {class: 'card'}, element('h2', {}, 'What changed where', total),
            element('div', {class: 'toolbar'}, element('label', {}, 'Metric', choice), scope.root, search),
            meaning, tree.root));

    return ({options}) => {
        const showsMeans = options.threads ? options.threads === 'mean' : before.threads !== after.threads ||
            (before.devices ?? after.devices) !== (after.devices ?? before.devices);
        const sums = {before: 1, after: 1}, means = {before: before.threads || 1, after: after.threads || 1};
        const deviceMeans = {before: before.devices ?? 1, after: after.devices ?? 1};
        scope.select(showsMeans ? 'mean' : 'sum');
        fill(breakdown, breakdownCard(comparison, showsMeans ? means : sums,
            showsMeans ? 'mean of a thread' : 'all threads together'),
        ...deviceCards(comparison, showsMeans ? deviceMeans : sums,
            showsMeans ? 'mean of a device' : 'all devices together'));
        const metric = metrics.find(({id}) => id === options.compare) ?? metrics[0];
        if (!metric)
            return;
        // The critical path is on one thread at a time, so its sum is the run time already.
        const isAveraged = showsMeans && !metric.id.startsWith('critical_path');
        const isOfDevices = /^device_(time|imbalance|bytes)$/.test(rootOf(metric, metrics).id);
        const divisors = !isAveraged ? sums : isOfDevices ? deviceMeans : means;
        const unit = isOfDevices ? 'device' : 'thread';
        const wanted = `${metric.id} ${isAveraged}`, query = options.search ?? '';
        if (wanted !== measured)
            tree.measure(metric, divisors);
        if (wanted !== measured || query !== searched)
            tree.search(query);
        [measured, searched] = [wanted, query];
        choice.value = metric.id;
        search.value = query;
        total.textContent = totalSentence(metric, divisors);
        const summing = isAveraged ? `Shown as the mean of a ${unit}` : `Summed over all ${unit}s`;
        meaning.textContent = `${metric.meaning} ${summing}; a collapsed call path includes its callees.`;
        const shown = `${wanted} ${options.shown}`;
        if (shown === revealed)
            tree.draw();
        else
            tree.reveal(options.shown && tree.nodes[+options.shown] ? +options.shown : -1);
        revealed = shown;
    };
}

/** @type {View} */
export const view = {
    id: 'comparison',
    title: 'Comparison',
    isOffered: model => Boolean(model.fields.comparison),
    mount: (root, model) => mountComparison(root, model.fields.comparison),
};
