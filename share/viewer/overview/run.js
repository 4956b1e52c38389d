/* What was run. */
import {card} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatInteger, formatRanks} from '../shell/format.js';

/** @typedef {import('../model/fields.js').RunFact} RunFact */

const MAX_HOSTS = 24, MAX_LINES = 24;

/**
 * @param {RunFact[]} facts
 * @param {'code' | 'span'} tag
 */
function factLines(facts, tag) {
    const lines = facts.slice(0, MAX_LINES).map(({text, ranks}) => element('div', {}, element(tag, {}, text),
        ranks && element('span', {class: 'muted'}, ` (${formatRanks(ranks)})`)));
    return facts.length > MAX_LINES ?
        [...lines, element('div', {class: 'note'}, `${facts.length - MAX_LINES} more are in cube.json's run.`)] : lines;
}

/** @param {Model} model */
export function runCard({fields: {run}}) {
    if (!run?.command && !run?.date && !run?.programs)
        return null;
    const {command, date, hosts = [], programs = [], processors = [], mpi_libraries: mpis = [], settings = []} = run;
    const row = (/** @type {string} */ term, /** @type {Child[]} */ ...content) =>
        content.some(child => child) ? [element('dt', {}, term), element('dd', {}, ...content)] : [];
    const moreHosts = hosts.length > MAX_HOSTS ? ` and ${formatInteger(hosts.length - MAX_HOSTS)} more` : '';
    const root = card('What was run', element('dl', {},
        ...row('Command', command && element('code', {}, command)),
        ...row('Program', ...factLines(programs.filter(({text}) => text !== command), 'code')),
        ...row('Started', date?.replace('T', ' ').replace('Z', ' UTC')),
        ...row('Hosts', hosts.slice(0, MAX_HOSTS).join(', ') + moreHosts),
        ...row('Processor', ...factLines(processors, 'span')),
        ...row('MPI', ...factLines(mpis, 'span')),
        ...row('Settings', ...factLines(settings, 'code'),
            programs.length > 0 && !settings.length && 'No variable of OpenMP or of binding was set.')));
    root.id = 'what-was-run';
    return root;
}
