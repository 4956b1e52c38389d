/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'overview',
    title: 'Overview',
    isOffered: model => model.hasCube,
    mount: () => () => {},
};
