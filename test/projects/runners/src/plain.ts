import { Level } from '@lib/level';

export const levelName = (level: Level): string => Level[level];
