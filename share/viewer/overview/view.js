/* The first page: what is wrong with the trace, how well the run did, and what to do about it. */
import {element, prose} from '../shell/dom.js';
import {createFindings} from './findings.js';
import {postMortemCard} from './post_mortem.js';
import {clocksCard, hottestRegionsCard, parallelRegionsCard, ratiosCard} from './tables.js';
import {breakdownCard, efficiencyCard} from './time_spent.js';

/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'overview',
    title: 'Overview',
    isOffered: model => model.hasCube,
    mount(root, model) {
        const {warnings = [], creator} = model.fields, findings = createFindings(model);
        root.append(element('div', {class: 'sheet'},
            warnings.length > 0 && element('section', {id: 'warnings', class: 'card'},
                element('h2', {}, 'Warnings about this trace'),
                element('ul', {}, ...warnings.map(warning => element('li', {}, ...prose(warning))))),
            postMortemCard(model),
            element('div', {class: 'band'}, breakdownCard(model), efficiencyCard(model)),
            element('div', {class: 'columns'},
                element('div', {class: 'wide'}, findings.root, parallelRegionsCard(model)),
                element('div', {class: 'narrow'}, hottestRegionsCard(model), ratiosCard(model), clocksCard(model))),
            creator && element('p', {class: 'note'}, `Analysed by ${creator}`)));
        return state => findings.select(state.finding);
    },
};
