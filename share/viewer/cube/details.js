/* What the selected metric means, and the source lines of the selected call path. */
import {pathTo} from '../model/trees.js';
import {breakable, element, fill, prose} from '../shell/dom.js';
import {formatValue} from '../shell/format.js';
import {callpathName, shortName, siteName, stepName} from '../shell/names.js';
import {setState} from '../shell/state.js';

const CONTEXT_LINES = 8, MAX_RANKED = 8;

/** @param {Model} model */
export function createExplanation(model) {
    const root = element('section', {id: 'explanation', class: 'card'});
    return {
        root,
        /** @param {State} state */
        draw(state) {
            const {id, name, meaning, estimated, uncertainty} = model.metrics[state.metric];
            const finding = model.findings[state.finding];
            const advice = pathTo(model.metrics, state.metric).reverse().map(metric => model.metrics[metric].advice)
                .find(text => text);
            const isOfFinding = finding && (state.figure === `finding-${state.finding}` ||
                (finding.metric === id && (finding.callpath ?? -1) === state.callpath));
            fill(root, element('div', {class: 'heading'}, element('h2', {}, name), element('code', {}, id)),
                element('p', {class: 'meaning'}, ...prose(meaning ?? '')),
                estimated && element('p', {class: 'estimated'}, element('b', {}, 'An estimate'),
                    ' from the stretches that were recorded call by call.',
                    uncertainty !== undefined && ` Its total is uncertain by ${formatValue(uncertainty, 's')}.`),
                isOfFinding && element('p', {class: 'of-finding'},
                    element('b', {}, `Finding ${state.finding + 1}. `), ...prose(finding.text)),
                (isOfFinding || advice) && element('p', {class: 'advice'}, element('b', {}, 'Try: '),
                    ...prose(isOfFinding ? finding.advice : advice ?? '')));
        },
    };
}

/**
 * The call itself if its file was readable, or else the start of what it calls.
 * @param {Model} model
 * @param {number} callpath
 */
function findSource(model, callpath) {
    const call = model.callpaths[callpath], region = model.regions[call.region];
    const places = [{...call, verb: 'Called at'}, {...region, verb: 'Begins at'}].filter(place => place.line);
    const readable = places.find(({file, line}) => model.sources.get(file ?? '')?.[line ?? 0] !== undefined);
    return readable ?? places[0];
}

/**
 * @param {Record<number, string>} lines
 * @param {number} centre
 */
function listing(lines, centre) {
    const numbers = Array.from({length: 2 * CONTEXT_LINES + 1}, (_, i) => centre - CONTEXT_LINES + i);
    return element('div', {class: 'listing'}, ...numbers.filter(number => number in lines).map(number =>
        element('div', {class: number === centre && 'current'}, element('span', {}, String(number)), lines[number])));
}

/**
 * @param {Model} model
 * @param {State} state
 */
function hottestCallpaths(model, {metric, metricInclusive}) {
    const values = model.byCallpath(metric, metricInclusive);
    const ranked = [...values.keys()].filter(callpath => values[callpath] > 0).sort((a, b) => values[b] - values[a]);
    return element('div', {class: 'ranking'}, ...ranked.slice(0, MAX_RANKED).map(callpath => {
        const [last, ...callers] = model.pathTo(callpath).reverse()
            .filter(step => step === callpath || model.regions[model.callpaths[step].region].kind !== 'loop')
            .map(step => stepName(model, step));
        return element('button', {onclick: () => setState({callpath, callpathInclusive: false})},
            element('span', {}, formatValue(values[callpath], model.metrics[metric].unit)), last,
            element('span', {class: 'muted'}, callers.map(caller => ` ‹ ${caller}`).join('')));
    }));
}

/** @param {Model} model */
export function createSource(model) {
    const root = element('section', {id: 'source', class: 'card'});
    return {
        root,
        /** @param {State} state */
        draw(state) {
            const {callpath} = state;
            if (callpath < 0) {
                fill(root, element('div', {class: 'heading'}, element('h2', {}, 'Hottest call paths'),
                    element('span', {class: 'muted'}, 'Select one to see its source')), hottestCallpaths(model, state));
                return;
            }
            const {name} = model.callpaths[callpath], place = findSource(model, callpath);
            const lines = model.sources.get(place?.file ?? ''), centre = place?.line ?? 0;
            const isReadable = lines !== undefined && centre in lines;
            fill(root,
                element('div', {class: 'heading'}, element('h2', {}, 'Source'),
                    place && element('span', {class: 'muted', title: place.file}, `${place.verb} ${siteName(place)}`)),
                (!isReadable || name !== shortName(name)) && element('p', {class: 'full-name'}, ...breakable(name)),
                isReadable ? listing(lines, centre) : element('div', {},
                    element('p', {class: 'path'}, ...breakable(callpathName(model, callpath))),
                    element('p', {class: 'note'}, place ? `The report does not have these lines of ${place.file}. ` +
                        (model.omitsSources ? 'It was written with --no-sources.' :
                            'patan takes them from the source files that it can read.') :
                        'The trace has no line for this call. Compile with -g to get one.')));
            const current = /** @type {HTMLElement | null} */ (root.querySelector('.current'));
            const box = current?.parentElement;
            if (current && box)
                box.scrollTop = current.offsetTop - (box.clientHeight - current.clientHeight) / 2;
        },
    };
}
