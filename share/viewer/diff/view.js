/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'comparison',
    title: 'Comparison',
    isOffered: () => false,
    mount: () => () => {},
};
