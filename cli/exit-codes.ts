export const EXIT = { completed: 0, incomplete: 1, badInput: 2, needsUser: 3 }
