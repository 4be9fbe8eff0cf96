import { spawn, task, wait, type Future } from 'green-arena';

interface User {
  age: number;
}

const sortBy = <T>(items: T[], key: keyof T): T[] => [...items].sort((a, b) => (a[key] < b[key] ? -1 : 1));

const sortUsers = task(import.meta, sortBy<User>);

const sortAny = task(import.meta, sortBy<Record<PropertyKey, unknown>>);
const sortInParallel = <T extends object>(items: T[], key: keyof T): Future<T[]> =>
  spawn(sortAny, items as Record<PropertyKey, unknown>[], key) as Future<T[]>;

export function youngest(users: User[]): number[] {
  return wait([spawn(sortUsers, users, 'age'), sortInParallel(users, 'age')]).map(([first]) => first.age);
}
