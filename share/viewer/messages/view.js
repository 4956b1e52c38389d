/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'messages',
    title: 'Messages',
    isOffered: () => false,
    mount: () => () => {},
};
