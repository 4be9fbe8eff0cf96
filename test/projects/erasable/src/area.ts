export interface Box {
  width: number;
  height: number;
}

export const area = ({ width, height }: Box): number => width * height;
