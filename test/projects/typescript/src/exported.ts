import { Size } from './model';

export const sizeName = (size: Size): string => Size[size];
