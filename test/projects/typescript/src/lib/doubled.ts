export function doubled(_target: object, _key: string, descriptor: PropertyDescriptor): void {
  const method = descriptor.value;
  descriptor.value = function (...args: unknown[]) {
    return 2 * method.apply(this, args);
  };
}
