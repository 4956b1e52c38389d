/* The first page: what is wrong with the trace, how well the run did, and what to do about it. */
import {element, prose} from '../shell/dom.js';
import {formatPercent, formatTime} from '../shell/format.js';
import {devicesCard, kernelsCard} from './devices.js';
import {createFindings} from './findings.js';
import {memoryCard} from './memory.js';
import {createPlacement} from './placement.js';
import {postMortemCard} from './post_mortem.js';
import {runCard} from './run.js';
import {
    annotatedRegionsCard, clocksCard, dataCard, filesCard, hotspotsCard, hottestRegionsCard, parallelRegionsCard,
    ratiosCard, throttledCard,
} from './tables.js';
import {breakdownCard, efficiencyCard} from './time_spent.js';

/** @param {Model} model */
function whatIfCard({fields: {what_if: whatIf}}) {
    return whatIf && element('p', {id: 'what-if', class: 'card'}, element('b', {}, 'Predicted, not measured.'),
        ' This is the run as it would be with ', element('code', {}, whatIf.changes.join(', ')),
        `. It would take ${formatTime(Math.abs(whatIf.gain))} ${whatIf.gain < 0 ? 'more' : 'less'}`,
        ' than the recorded one',
        whatIf.keeps_order ? ', if locks, tasks and wildcard receives keep their recorded order.' : '.');
}

/** @param {Model} model */
function duringCard({fields: {during}}) {
    return during && element('p', {id: 'during-note', class: 'card'},
        element('b', {}, `Only the ${formatTime(during.until - during.from)} from ${during.from} s to ` +
            `${during.until} s count.`), ' They are “the run” in every figure but those on memory.');
}

/** @param {Model} model */
function estimatesCard({fields: {estimates, during}}) {
    return estimates && element('p', {id: 'estimates', class: 'card'},
        element('b', {}, 'Waiting, its causes and all savings are estimates.'),
        ` The run was recorded under a budget: ${formatPercent(estimates.share)} of it call by call,`,
        ' and the rest as sums. Time, visits, bytes and load balance are ',
        during ? 'measured, but a sum that --during cuts is divided in proportion.' : 'of the whole run.');
}

/** @type {View} */
export const view = {
    id: 'overview',
    title: 'Overview',
    isOffered: model => model.hasCube,
    mount(root, model) {
        const {warnings = [], creator, only_region: region} = model.fields, findings = createFindings(model);
        const placement = createPlacement(model);
        const isMisplaced = model.findings.some(({remedy}) => remedy === 'placement');
        root.append(element('div', {class: 'sheet'}, whatIfCard(model), duringCard(model), estimatesCard(model),
            warnings.length > 0 && element('section', {id: 'warnings', class: 'card'},
                element('h2', {}, 'Warnings about this trace'),
                element('ul', {}, ...warnings.map(warning => element('li', {}, ...prose(warning))))),
            region && element('p', {class: 'card'}, 'Only ', element('code', {}, region),
                ' counts: it is “the run” in every figure but the timeline and the messages.'),
            postMortemCard(model),
            element('div', {class: 'band'}, breakdownCard(model), efficiencyCard(model)),
            element('div', {class: 'band'}, devicesCard(model), kernelsCard(model)),
            element('div', {class: 'columns'},
                element('div', {class: 'wide'}, findings.root, isMisplaced && placement?.root,
                    annotatedRegionsCard(model), parallelRegionsCard(model),
                    hotspotsCard(model) ?? hottestRegionsCard(model), dataCard(model),
                    filesCard(model), !isMisplaced && placement?.root),
                element('div', {class: 'narrow'}, runCard(model), memoryCard(model), ratiosCard(model),
                    throttledCard(model), clocksCard(model))),
            creator && element('p', {class: 'note'}, `Analysed by ${creator}`)));
        return state => {
            findings.select(state.finding);
            placement?.select(state.options.host);
        };
    },
};
