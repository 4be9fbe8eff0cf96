// Carries parcels between threads, by way of the owner. native/runtime/relay.h has the protocol.
import { finished } from 'node:stream';
import { MessageChannel, receiveMessageOnPort, type MessagePort, type Transferable } from 'node:worker_threads';
import { withCode } from '../errors/classes';
import { structuredClone } from '../host/sandbox';
import { awaitTermination, native } from '../native/connection';
import { terms } from '../native/terms';

interface Letter {
  id: number;
  /** Undefined if they have been moved on. */
  objects?: object[];
  /** Those of them that cannot be copied. */
  moving: Transferable[];
}

/** The owner's: its end of each lane's channel, and the parcels that some message still names. */
const ports = new Map<number, MessagePort>();
const kept = new Map<number, Letter>();

const receive = (port: MessagePort): Letter | undefined => receiveMessageOnPort(port)?.message as Letter | undefined;

function drain(port: MessagePort): void {
  for (let letter; (letter = receive(port));) kept.set(letter.id, letter);
}

/** Returns the lane's end, and what to call once the lane has ended. */
export function openRelay(lane: number): { port: MessagePort; close: () => void } {
  const { port1, port2 } = new MessageChannel();
  // The lane before it in this seat may have gone unnoticed, while the owner was blocked.
  const closeCurrent = (): void => {
    const port = ports.get(lane);
    if (port) drain(port);
    port?.close();
    ports.delete(lane);
  };
  closeCurrent();
  ports.set(lane, port1);
  return {
    port: port2,
    close: () => {
      if (ports.get(lane) === port1) closeCurrent();
    },
  };
}

/** What can be copied stays for further readers. */
function handOut(id: number, forGood: boolean): Letter {
  if (!kept.has(id)) ports.forEach(drain);
  const letter = kept.get(id) ?? { id, moving: [] };
  if (forGood || letter.moving.length > 0) kept.delete(id);
  return letter;
}

export function relayParcel(lane: number, id: number): void {
  const letter = handOut(id, lane < 0);
  if (lane >= 0) ports.get(lane)?.postMessage(letter, letter.moving);
  // Their other ends learn that nobody is there.
  else for (const unread of letter.moving) (unread as { close?: () => unknown }).close?.();
}

function streamsOf(moved: object): object[] {
  if (moved instanceof TransformStream) return [moved.readable, moved.writable];
  return moved instanceof ReadableStream || moved instanceof WritableStream ? [moved] : [];
}

/** The lane goes on feeding a stream that it has moved, through a port that does not keep its event loop alive. */
function stayFor(stream: object): void {
  native.countStreams(1);
  finished(stream as NodeJS.ReadableStream, () => native.countStreams(-1));
}

export function postParcel(id: number, objects: object[], toMove: object[]): void {
  const letter: Letter = { id, objects, moving: toMove as Transferable[] };
  if (!terms) return void kept.set(id, structuredClone(letter, { transfer: letter.moving }));
  terms.relay.postMessage(letter, letter.moving);
  toMove.flatMap(streamsOf).forEach(stayFor);
}

function order(port: MessagePort, id: number): Letter {
  if (!native.orderParcel(id)) awaitTermination();
  for (;;) {
    const letter = receive(port) ?? { id, moving: [] };
    if (letter.id === id) return letter;
  }
}

export function fetchParcel(id: number): object[] {
  const { objects, moving } = terms ? order(terms.relay, id) : handOut(id, false);
  if (objects) return terms || moving.length > 0 ? objects : structuredClone(objects);
  const message =
    'A port or stream in this value has been moved to an earlier reader of it. Send it to one task, as an argument or through a Channel';
  throw withCode(new TypeError(message), 'ERR_ALREADY_MOVED');
}
