/* A row for each location: the whole run in outline, and every call, wait and message where there is detail. */
import {createFilters} from '../messages/filters.js';
import {missedFilters} from '../messages/misses.js';
import {prepareCanvas} from '../shell/canvas.js';
import {adviseDuring} from '../shell/command.js';
import {element, fill, prose} from '../shell/dom.js';
import {setOption} from '../shell/state.js';
import {drawBands} from './bands.js';
import {Timeline} from './data.js';
import {createLegend, describeView, markedHit, missedCalls} from './describe.js';
import {createEndings} from './endings.js';
import {Frame} from './frame.js';
import {controlRows, controlStrip} from './gestures.js';
import {MOST_ARROWS, drawArrows, drawJumps, drawRing, visibleDeviceLinks, visibleMessages} from './links.js';
import {createPlaces, showFinding} from './places.js';
import {createStrip, drawAxis, drawNames, drawWindows} from './scales.js';
import {drawStacks, labelBands} from './stacks.js';

const LAYERS = {magnify: 'Magnify computation', stacks: 'Call stacks', arrows: 'Messages', launches: 'Launches',
    critical: 'Critical path'};
const HELP = 'Wheel or + − zooms time, Shift-wheel or [ ] rows. Drag or arrows move. Double-click zooms in, Home out.';

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {import('./data.js').Message[]} messages
 * @param {import('./links.js').DeviceLink[]} deviceLinks
 * @returns {import('./describe.js').Picture}
 */
function drawPicture(context, frame, messages, deviceLinks) {
    const arrows = [messages, deviceLinks].map(all => all.length <= MOST_ARROWS ? all : []);
    drawBands(context, frame);
    drawAxis(context, frame);
    drawNames(context, frame);
    frame.clip(context);
    const lanes = frame.hasStacks ? drawStacks(context, frame) : null;
    labelBands(context, frame);
    drawWindows(context, frame);
    drawArrows(context, frame, arrows[0], '--text');
    drawArrows(context, frame, arrows[1], '--accent');
    if (frame.hasCritical)
        drawJumps(context, frame);
    const worst = frame.model.findings[frame.state.finding]?.worst, marked = markedHit(frame);
    if (worst) {
        drawRing(context, frame, {span: {from: worst.from * 1e9, until: worst.until * 1e9}, location: worst.location,
            cause: worst.cause_location});
    }
    if (marked)
        drawRing(context, frame, marked);
    return {frame, arrows: arrows.flat(), lanes};
}

/**
 * The selected finding, or else the way to a sweep, which the whole run is too long to show well.
 * @param {Model} model
 * @param {Timeline} timeline
 * @param {number} index
 * @returns {Child[]}
 */
function describeFinding(model, timeline, index) {
    const link = (/** @type {number} */ target, /** @type {string} */ text) =>
        element('button', {class: 'link', onclick: () => showFinding(model, timeline, target)}, text);
    const finding = model.findings[index], name = `Finding ${index + 1}`, turns = timeline.turns?.finding;
    if (!finding)
        return turns === undefined ? [] : ['The ranks take turns. ', link(turns, 'Zoom in on the sweep')];
    return [finding.worst ? link(index, name) : `${name} has no single worst instance.`, ' ', ...prose(finding.text)];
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
    const caption = element('div', {id: 'timeline-finding'}), notice = element('p', {class: 'notice', role: 'status'});
    const advice = element('div', {id: 'timeline-advice'});
    const boxes = Object.keys(LAYERS).map(name => element('input', {type: 'checkbox', name,
        onchange: event => setOption(name, event.target.checked ? '' : 'off')}));
    root.append(
        element('div', {class: 'toolbar'}, createPlaces(model, timeline), filters.root,
            element('div', {class: 'layers'},
                ...Object.values(LAYERS).map((name, i) => element('label', {}, boxes[i], name)))),
        notice, element('section', {class: 'card'}, createEndings(model, timeline), caption, strip, canvas, status,
            advice, element('footer', {}, createLegend(timeline), element('span', {class: 'note'}, HELP))));
    boxes.find(box => box.name === 'launches')?.parentElement?.toggleAttribute('hidden', !model.devices.length);
    /** @type {import('./describe.js').Picture} */
    let picture;
    controlRows(canvas, () => picture);
    controlStrip(strip, () => picture);

    /** @param {State} state */
    function draw(state) {
        const {context, ...size} = prepareCanvas(canvas), frame = new Frame(model, timeline, state, size);
        const messages = state.options.arrows === 'off' || !model.fields.messages ? null : visibleMessages(frame);
        const missed = missedFilters(model, state, timeline.span), marked = markedHit(frame);
        const deviceLinks = state.options.launches === 'off' || !model.devices.length ? [] : visibleDeviceLinks(frame);
        picture = drawPicture(context, frame, messages ?? [], deviceLinks);
        drawStrip(frame);
        boxes[0].parentElement?.toggleAttribute('hidden', !frame.isWorkScarce);
        fill(notice, ...missed, !missed.length && missedCalls(frame));
        fill(status, ...describeView(frame, messages && messages.length),
            deviceLinks.length > MOST_ARROWS && ' Zoom in or filter to see the arrows of launches.',
            marked && element('b', {id: 'marked'}, marked.lines[0]));
        fill(advice, adviseDuring(model, state));
    }

    return state => {
        const finding = model.findings[state.finding];
        // A finding that was selected elsewhere is jumped to once, unless the user has chosen what to look at.
        if (finding?.worst && state.options.jumped !== String(state.finding)) {
            if ((state.from ?? state.until) === null && !state.ranks)
                showFinding(model, timeline, state.finding);
            else
                setOption('jumped', String(state.finding));
            return;
        }
        filters.show(state);
        boxes.forEach(box => box.checked = state.options[box.name] !== 'off');
        fill(caption, ...describeFinding(model, timeline, state.finding));
        const height = canvas.clientHeight;
        draw(state);
        // The text around the canvas depends on what it shows, and may have taken another line.
        if (canvas.clientHeight !== height)
            draw(state);
    };
}

/** @type {View} */
export const view = {id: 'timeline', title: 'Timeline', isOffered: model => Boolean(model.fields.timeline), mount};
