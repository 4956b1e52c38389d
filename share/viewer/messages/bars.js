/* A bar chart whose bars set a filter: a click takes one, a drag several. */
import {pointerPosition} from '../shell/canvas.js';
import {element, fill} from '../shell/dom.js';
import {attachTooltip} from '../shell/tooltip.js';
import {MEASURES, describeSums} from './flows.js';

/** @typedef {{sums: import('./flows.js').Sums & {passes: boolean}, title: string, label: string}} Bar */

const MOST_LABELS = 8;

/**
 * @param {string} id
 * @param {(first: number, last: number) => void} onChoose
 */
export function createBars(id, onChoose) {
    const plot = element('div', {class: 'plot'}), scale = element('div', {class: 'scale'});
    /** @type {Bar[]} */
    let shown = [];
    let pressed = -1;
    const indexAt = (/** @type {MouseEvent} */ event) => {
        const index = Math.floor(pointerPosition(plot, event).x / plot.clientWidth * shown.length);
        return Math.max(0, Math.min(shown.length - 1, index));
    };
    attachTooltip(plot, event => [shown[indexAt(event)].title, ...describeSums(shown[indexAt(event)].sums)]);
    plot.addEventListener('pointerdown', event => {
        pressed = indexAt(event);
        plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener('pointerup', event => {
        if (pressed >= 0)
            onChoose(Math.min(pressed, indexAt(event)), Math.max(pressed, indexAt(event)));
        pressed = -1;
    });
    return {
        root: element('div', {id, class: 'bars'}, scale, plot),
        /**
         * @param {Bar[]} bars
         * @param {import('./flows.js').Measure} measure
         */
        draw(bars, measure) {
            shown = bars;
            const most = Math.max(...bars.map(bar => bar.sums[measure])), every = Math.ceil(bars.length / MOST_LABELS);
            fill(scale, element('span', {}, MEASURES[measure].format(most)), element('span', {}, '0'));
            fill(plot, ...bars.map(({sums, label}, i) => element('div', {class: sums.passes ? measure : 'left-out'},
                sums[measure] > 0 && element('i', {style: `height: ${100 * sums[measure] / most}%`}),
                i % every === 0 && element('span', {}, label))));
        },
    };
}
