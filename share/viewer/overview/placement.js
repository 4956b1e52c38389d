/* The map of the nodes, and of the chosen node's cores with the ranks that may use them. */
import {card} from '../shell/controls.js';
import {element, fill} from '../shell/dom.js';
import {formatInteger, formatPercent, formatPlural, formatRanks, formatTime} from '../shell/format.js';
import {locationName, scopeName} from '../shell/names.js';
import {setOption} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {navigate} from './findings.js';

/**
 * @typedef {import('../model/fields.js').Host} Host
 * @typedef {object} Core
 * @property {number[]} cpus
 * @property {number[]} locations The threads that may use it.
 * @property {number} wait The longest that one of them waited for a core, as a share of the run.
 * @property {keyof typeof USES} use
 */

const NOTABLE_WAIT = 0.05, MAX_THREADS = 6;
const USES = {used: 'In use', crowded: `A thread waited for a core, for ${100 * NOTABLE_WAIT}% of the run or more`,
    unused: 'Unused', foreign: 'Not the job’s'};

/** @param {number[]} cpus */
function formatCpus(cpus) {
    return formatRanks(cpus).replace('rank', 'CPU');
}

/**
 * Each location's waiting for a core, as a share of the run.
 * @param {Model} model
 */
function coreWaits(model) {
    const byLocation = (/** @type {string} */ id) => model.metricIndex(id) < 0 ? new Float64Array() : model.byLocation(
        {metric: model.metricIndex(id), metricInclusive: true, callpath: -1, callpathInclusive: true}).values;
    const duration = byLocation('time').reduce((most, time) => Math.max(most, time), 0);
    return byLocation('core_wait').map(wait => wait / duration);
}

/**
 * @param {number[]} locations
 * @param {Float64Array} waits
 */
function longestWait(locations, waits) {
    return locations.reduce((most, location) => Math.max(most, waits[location] || 0), 0);
}

/**
 * A CPU that is in no known core stands for one.
 * @param {Host} host
 * @param {Float64Array} waits
 * @returns {Core[]}
 */
function coresOf({cores = [], job_cpus: jobCpus, bindings}, waits) {
    /** @type {Map<number, number[]>} */
    const threads = new Map();
    for (const {cpus, locations} of bindings)
        cpus.forEach(cpu => threads.set(cpu, threads.get(cpu)?.concat(locations) ?? locations));
    const known = new Set(cores.flat()), others = [...threads.keys()].filter(cpu => !known.has(cpu));
    return [...cores, ...others.sort((a, b) => a - b).map(cpu => [cpu])].map(cpus => {
        const locations = [...new Set(cpus.flatMap(cpu => threads.get(cpu) ?? []))].sort((a, b) => a - b);
        const wait = longestWait(locations, waits), isOurs = cpus.some(cpu => jobCpus?.includes(cpu) ?? true);
        return {cpus, locations, wait,
            use: wait >= NOTABLE_WAIT ? 'crowded' : locations.length ? 'used' : isOurs ? 'unused' : 'foreign'};
    });
}

/**
 * @param {Model} model
 * @param {number[]} locations
 */
function ranksOf(model, locations) {
    return [...new Set(locations.map(location => model.locations[location]?.rank))];
}

/**
 * @param {Model} model
 * @param {Core} core
 */
function coreCell(model, {cpus, locations, wait, use}) {
    const cell = element('span', {class: `core ${use}`}, String(cpus[0]));
    attachTooltip(cell, () => [formatCpus(cpus), !locations.length && USES[use],
        ...locations.slice(0, MAX_THREADS).map(location => `May run ${locationName(model, location)}`),
        locations.length > MAX_THREADS && `and ${formatInteger(locations.length - MAX_THREADS)} more`,
        wait > 0 && `Waiting for a core: up to ${formatPercent(wait)} of the run`]);
    return cell;
}

/**
 * The cores that the same ranks may use stand together.
 * @param {Model} model
 * @param {Core[]} cores
 */
function coreGroups(model, cores) {
    /** @type {Map<string, Core[]>} */
    const groups = new Map();
    for (const core of cores) {
        const key = String(ranksOf(model, core.locations)) || core.use;
        groups.set(key, [...groups.get(key) ?? [], core]);
    }
    return [...groups.values()].map(group => {
        const locations = [...new Set(group.flatMap(core => core.locations))], ranks = ranksOf(model, locations);
        return element('figure', {}, element('div', {}, ...group.map(core => coreCell(model, core))),
            element('figcaption', {}, ranks.length ? formatRanks(ranks) : USES[group[0].use].toLowerCase(),
                locations.length > ranks.length && `, ${formatPlural(locations.length, 'thread')}`));
    });
}

/**
 * A row of cores for each NUMA domain, if there are several.
 * @param {Model} model
 * @param {Host} host
 * @param {Core[]} cores
 */
function domainRows(model, {numa_domains: domains = []}, cores) {
    const row = (/** @type {Core[]} */ some) => element('div', {class: 'cores'}, ...coreGroups(model, some));
    const parts = domains.map(cpus => cores.filter(core => cpus.includes(core.cpus[0])));
    if (parts.length < 2 || parts.flat().length !== cores.length)
        return [row(cores)];
    const ranks = parts.flatMap(part => ranksOf(model, part.flatMap(core => core.locations)));
    const spread = ranks.filter((rank, index) => ranks.indexOf(rank) < index);
    return [...parts.flatMap(part => [
        element('h3', {}, `NUMA domain of ${formatCpus(part.flatMap(core => core.cpus))}`), row(part)]),
    spread.length > 0 && element('p', {class: 'spread'}, formatRanks(spread).replace('rank', 'Rank'),
        ' may run in more than one NUMA domain, and memory in another domain is slower to reach.')];
}

/**
 * @param {Model} model
 * @param {Host} host
 * @param {Float64Array} waits
 */
function hostMap(model, host, waits) {
    const cores = coresOf(host, waits), used = cores.filter(core => core.locations.length).length;
    const threads = host.bindings.reduce((count, {locations}) => count + locations.length, 0);
    const limit = host.cpu_limit;
    const legend = Object.entries(USES).filter(([use]) => cores.some(core => core.use === use))
        .map(([use, meaning]) => element('span', {class: 'legend'}, element('i', {class: `swatch ${use}`}), meaning));
    return [element('p', {}, element('b', {}, host.name),
        `: ${formatPlural(threads, model.hasThreads ? 'thread' : 'rank')} on `,
        host.cores ? `${used} of ${formatPlural(cores.length, 'core')}` : formatPlural(used, 'CPU'),
        limit !== undefined && `, limited to the time of ${limit} CPU${limit === 1 ? '' : 's'}`),
    ...domainRows(model, host, cores), element('div', {class: 'uses'}, ...legend),
    element('p', {class: 'note'}, host.cores ? 'A square is a core, with the number of its first CPU.' :
        'A square is a CPU. The trace does not say which share a core, or how many the node has.',
    ' A rank may run on any of those above its name.')];
}

/** @param {Model} model */
function waitingNote(model) {
    const total = model.metrics[model.metricIndex('core_wait')]?.total;
    return total > 0 && element('p', {class: 'note'},
        element('button', {class: 'link', onclick: () => navigate(model, 'core_wait')},
            `${formatTime(total)} of waiting for a core`),
        ` over ${scopeName(model)}, also inside MPI and in any start-up.`);
}

/** @param {Model} model */
export function createPlacement(model) {
    const hosts = new Map(model.fields.nodes?.map(host => [host.name, host]));
    const waits = hosts.size ? coreWaits(model) : new Float64Array();
    /** @type {Map<string, number[]>} */
    const byNode = new Map();
    model.locations.forEach(({node}, location) => byNode.set(node, byNode.get(node) ?? []).get(node)?.push(location));
    if (!hosts.size && byNode.size < 2)
        return null;
    const nodes = [...byNode].map(([name, locations]) => {
        const wait = longestWait(locations, waits), isCrowded = wait >= NOTABLE_WAIT;
        const tile = element('button',
            {class: isCrowded && 'crowded', disabled: !hosts.has(name), onclick: () => setOption('host', name)},
            element('b', {}, name), element('span', {}, formatRanks(ranksOf(model, locations))),
            isCrowded && element('span', {}, `no core for ${formatPercent(wait)}`));
        return {name, tile, wait: isCrowded ? wait : 0};
    }).sort((a, b) => b.wait - a.wait);
    const map = element('div', {});
    const root = card('Placement',
        nodes.length > 1 && element('div', {class: 'nodes'}, ...nodes.map(({tile}) => tile)), map, waitingNote(model),
        !hosts.size && element('p', {class: 'note'}, 'The trace does not say on which cores the ranks ran.'));
    root.id = 'placement';
    return {
        root,
        /** @param {string} chosen By default, the node whose threads waited longest for a core. */
        select(chosen) {
            const host = hosts.get(chosen) ?? hosts.get(nodes.find(({name}) => hosts.has(name))?.name ?? '');
            nodes.forEach(({name, tile}) => tile.setAttribute('aria-pressed', String(name === host?.name)));
            fill(map, ...host ? hostMap(model, host, waits) : []);
        },
    };
}
