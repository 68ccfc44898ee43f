export const PROMPT = 'You work in a folder through a shell. Do the task, check it, and say what you did.'
