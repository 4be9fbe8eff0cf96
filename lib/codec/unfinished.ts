// A decoded value whose instances of copyable classes have yet to be made. That runs the user's code, and may load
// modules, so it waits until nothing more is needed from the mailbox.
import { withCode } from '../errors/classes';
import { functionById, type Preparation, type TaskFunction } from '../loading/task-function';
import type { Copyable } from './classes';
import { requireCopyable } from './copyable';
import { Gap, childrenOf, closeGaps, filled } from './gaps';

/** An instance that its class's `load` is to make. */
export class Saved extends Gap {
  /** What `save` gave, and for an error a plain one with its fields. */
  readonly parts: unknown[] = [];

  constructor(readonly classId: number) {
    super();
  }

  load(): void {
    const [data, plainError] = this.parts.map(filled);
    const instance = (requireCopyable(this.classId).how as NonNullable<Copyable['how']>).load(data);
    const fields = plainError instanceof Error ? Object.getOwnPropertyDescriptors(plainError) : {};
    for (const [key, field] of Object.entries<PropertyDescriptor>(fields)) {
      const isTaken = Object.hasOwn(instance, key) && key !== 'stack' && key !== 'message';
      if (!isTaken) Reflect.defineProperty(instance, key, field);
    }
    this.fill(instance);
  }
}

function refersToItself({ classId }: Saved): TypeError {
  const message =
    `What save() gave for an instance of ${functionById(classId).name} refers to that instance, so load() cannot ` +
    'be given it. Leave the reference out, and have load() restore it';
  return withCode(new TypeError(message), 'ERR_NOT_COPYABLE');
}

interface Visit {
  object: object;
  children: unknown[];
  /** Its place among the open objects, and the least place that it leads to. */
  place: number;
  least: number;
}

export class Unfinished implements Preparation {
  private readonly classIds = new Set<number>();
  private readonly instances: [object: object, classId: number][] = [];
  private readonly saved: Saved[] = [];
  /** Those that the message has made, which alone can have gaps. */
  private readonly objects: object[][] = [];
  private readonly callbacks: (() => void)[] = [];

  addInstance(object: object, classId: number): void {
    this.classIds.add(classId);
    this.instances.push([object, classId]);
  }

  addSaved(saved: Saved): void {
    this.classIds.add(saved.classId);
    this.saved.push(saved);
  }

  /** `list` is called only if there are gaps. */
  addObjects(list: () => object[]): void {
    if (this.saved.length > 0) this.objects.push(list());
  }

  afterwards(callback: () => void): void {
    this.callbacks.push(callback);
  }

  get needs(): TaskFunction[] {
    return [...this.classIds].map(functionById);
  }

  finish(): void {
    for (const [object, classId] of this.instances) Object.setPrototypeOf(object, requireCopyable(classId).prototype);
    const unvisited = new Set(this.objects.flat());
    for (const saved of this.saved) if (unvisited.has(saved)) loadFrom(saved, unvisited);
    unvisited.forEach(closeGaps);
    for (const callback of this.callbacks) callback();
  }
}

/**
 * `load` has to be given data with no gap in it. So this is Tarjan's walk, which completes each strongly connected
 * group of objects after all that the group leads to.
 */
function loadFrom(start: Saved, unvisited: Set<object>): void {
  const open: object[] = [];
  const places = new Map<unknown, number>();
  const path: Visit[] = [];
  const enter = (object: object): void => {
    unvisited.delete(object);
    const place = open.push(object) - 1;
    places.set(object, place);
    path.push({
      object,
      children: object instanceof Saved ? [...object.parts] : childrenOf(object),
      place,
      least: place,
    });
  };
  enter(start);
  for (let visit; (visit = path.at(-1));) {
    if (visit.children.length > 0) {
      const child = visit.children.pop() as object;
      if (unvisited.has(child)) enter(child);
      else visit.least = Math.min(visit.least, places.get(child) ?? Infinity);
      continue;
    }
    path.pop();
    if (visit.least < visit.place) {
      const parent = path[path.length - 1];
      parent.least = Math.min(parent.least, visit.least);
      continue;
    }
    const group = open.splice(visit.place);
    for (const object of group) {
      places.delete(object);
      if (!(object instanceof Saved)) closeGaps(object);
      else if (group.length > 1) throw refersToItself(object);
      else object.load();
    }
  }
}
