import { isMain, task } from 'green-arena';

export const twoFaced = isMain() ? task(import.meta, () => 1) : task(import.meta, () => 2);
