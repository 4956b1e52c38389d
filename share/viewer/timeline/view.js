/* A row for each location: the whole run in outline, and every call, wait and message where there is detail. */
import {createFilters} from '../messages/filters.js';
import {prepareCanvas} from '../shell/canvas.js';
import {element, fill, prose} from '../shell/dom.js';
import {setOption} from '../shell/state.js';
import {drawBands} from './bands.js';
import {Timeline} from './data.js';
import {createLegend, describeView} from './describe.js';
import {Frame} from './frame.js';
import {controlRows, controlStrip} from './gestures.js';
import {MOST_ARROWS, drawArrows, drawJumps, markWorst, visibleMessages} from './links.js';
import {createPlaces, showFinding} from './places.js';
import {createStrip, drawAxis, drawNames, drawWindows} from './scales.js';
import {drawStacks, labelBands} from './stacks.js';

const LAYERS = {stacks: 'Call stacks', arrows: 'Messages', critical: 'Critical path'};
const HELP = 'Wheel or + − zooms time, Shift-wheel or [ ] rows. Drag or arrows move. Double-click zooms in, Home out.';

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {import('./data.js').Message[]} messages
 * @returns {import('./describe.js').Picture}
 */
function drawPicture(context, frame, messages) {
    const arrows = messages.length <= MOST_ARROWS ? messages : [];
    drawBands(context, frame);
    drawAxis(context, frame);
    drawNames(context, frame);
    frame.clip(context);
    const lanes = frame.hasStacks ? drawStacks(context, frame) : null;
    labelBands(context, frame);
    drawWindows(context, frame);
    drawArrows(context, frame, arrows);
    if (frame.hasCritical)
        drawJumps(context, frame);
    markWorst(context, frame);
    return {frame, arrows, lanes};
}

/**
 * @param {HTMLElement} root
 * @param {Model} model
 * @returns {Draw}
 */
function mount(root, model) {
    const timeline = new Timeline(model), filters = createFilters();
    const canvas = element('canvas', {id: 'rows', tabindex: 0, role: 'img', 'aria-label': `Timeline. ${HELP}`});
    const strip = element('canvas', {id: 'strip', role: 'img', 'aria-label': 'The whole run'});
    const drawStrip = createStrip(strip);
    const status = element('div', {id: 'timeline-status', role: 'status'});
    const caption = element('div', {id: 'timeline-finding'});
    const boxes = Object.keys(LAYERS).map(name => element('input', {type: 'checkbox', name,
        onchange: event => setOption(name, event.target.checked ? '' : 'off')}));
    root.append(
        element('div', {class: 'toolbar'}, createPlaces(model, timeline), filters.root,
            element('div', {class: 'layers'},
                ...Object.values(LAYERS).map((name, i) => element('label', {}, boxes[i], name)))),
        element('section', {class: 'card'}, caption, strip, canvas, status,
            element('footer', {}, createLegend(timeline), element('span', {class: 'note'}, HELP))));
    /** @type {import('./describe.js').Picture} */
    let picture;
    let lastFinding = -1;
    controlRows(canvas, () => picture);
    controlStrip(strip, () => picture);

    return state => {
        const finding = model.findings[state.finding];
        // A finding that was selected elsewhere is jumped to, unless it comes with a time, as from a link.
        const isNew = state.finding !== lastFinding && state.from === null;
        lastFinding = state.finding;
        if (isNew && finding?.worst) {
            showFinding(model, timeline, state.finding);
            return;
        }
        filters.show(state);
        boxes.forEach(box => box.checked = state.options[box.name] !== 'off');
        const name = `Finding ${state.finding + 1}`, onclick = () => showFinding(model, timeline, state.finding);
        fill(caption, ...finding ? [
            finding.worst ? element('button', {class: 'link', onclick}, name) : `${name} has no single worst instance.`,
            ' ', ...prose(finding.text)] : []);
        const {context, ...size} = prepareCanvas(canvas), frame = new Frame(model, timeline, state, size);
        const messages = state.options.arrows === 'off' || !model.fields.messages ? null : visibleMessages(frame);
        picture = drawPicture(context, frame, messages ?? []);
        drawStrip(frame);
        fill(status, ...describeView(frame, messages && messages.length));
    };
}

/** @type {View} */
export const view = {id: 'timeline', title: 'Timeline', isOffered: model => Boolean(model.fields.timeline), mount};
