/**
 * Clears a canvas and gives it as many pixels as it covers. CSS has to set its size; drawing is in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function prepareCanvas(canvas) {
    const width = canvas.clientWidth, height = canvas.clientHeight, ratio = window.devicePixelRatio;
    canvas.width = Math.round(width * ratio);
    canvas.height = Math.round(height * ratio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    context.scale(ratio, ratio);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
    return {context, width, height};
}

/**
 * @param {HTMLElement} target
 * @param {MouseEvent} event
 */
export function pointerPosition(target, event) {
    const box = target.getBoundingClientRect();
    return {x: event.clientX - box.left, y: event.clientY - box.top};
}

/**
 * Round values for an axis, at most about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function axisTicks(low, high, count) {
    if (!(high > low))
        return [low];
    const least = (high - low) / Math.max(1, count), power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10), first = Math.ceil(low / step);
    return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}
