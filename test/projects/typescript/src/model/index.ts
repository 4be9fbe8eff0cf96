import 'reflect-metadata';
import { doubled } from '@lib/doubled';

export enum Size {
  Small = 1,
  Large = 10,
}

export class Order {
  constructor(private readonly size: Size) {}

  @doubled
  price(count: number): number {
    return this.size * count;
  }
}

export function parameterType(): string {
  return Reflect.getMetadata('design:paramtypes', Order.prototype, 'price')?.[0].name ?? 'none';
}
