import 'reflect-metadata';
import { task } from 'green-arena';

const injectable: ClassDecorator = () => undefined;

@injectable
class Service {
  constructor(readonly since: Date) {}
}

export const dependency = task(import.meta, (): string => Reflect.getMetadata('design:paramtypes', Service)[0].name);
