// The short strings inside objects. Copying each alone costs more than the rest of its object, so they are joined
// into runs, which the reader slices. A run is written where the next begins, or at the end of the message.
//
// Many recur, as the type of a node does. Both sides keep the latest of them in slots, and a string that is still in
// its slot is sent as that slot's number. The reader then has nothing to make, and its collector nothing to move.
import { Tag, damaged } from './format';
import type { Reader } from './reader';
import type { Writer } from './writer';

/** Its length takes one byte. */
const LONGEST_IN_RUN = 255;
/** A slice keeps its whole run alive, so this bounds what one kept field can retain. */
const LONGEST_RUN = 1024;
const NO_RUN = -1;
/** A run costs more than it saves in a message with so few strings. */
const STRINGS_BEFORE_RUNS = 3;

const SLOTS = 256;
const LONGEST_IN_SLOT = 32;
/** Slots cost more than they save in a message with fewer strings. */
const STRINGS_BEFORE_SLOTS = 64;
/** After so many in a row that were new, the next are not looked up. */
const MOST_MISSES = 64;
const STRINGS_AFTER_MISSES = 512;

const EMPTY_SLOTS: string[] = Array.from({ length: SLOTS }, () => '');

const slotOf = (text: string, length: number): number =>
  (length * 37 + text.charCodeAt(0) * 11 + text.charCodeAt(length >> 1) * 5 + text.charCodeAt(length - 1)) &
  (SLOTS - 1);

/** An object of its own, since storing a new string in an old object costs as much as making it. */
interface Run {
  text: string;
  /** Where its position goes. */
  readonly blank: number;
}

export class TextWriter {
  private run: Run | undefined = undefined;
  private slots: string[] | undefined = undefined;
  private untilRuns = STRINGS_BEFORE_RUNS;
  private untilSlots = STRINGS_BEFORE_SLOTS;
  private misses = 0;

  constructor(private readonly writer: Writer) {}

  add(text: string): void {
    const { writer, run } = this;
    const { length } = text;
    if (length > LONGEST_IN_RUN || (run === undefined && this.untilRuns-- > 0)) {
      writer.string(text);
    } else if (run === undefined || run.text.length + length > LONGEST_RUN) {
      this.beginRun(text);
    } else if (this.untilSlots > 0 || length > LONGEST_IN_SLOT || length === 0) {
      this.untilSlots--;
      writer.taggedByte(Tag.Text, length);
      run.text += text;
    } else {
      this.addThroughSlot(run, text, length);
    }
  }

  private addThroughSlot(run: Run, text: string, length: number): void {
    const { writer } = this;
    const slots = (this.slots ??= EMPTY_SLOTS.slice());
    const slot = slotOf(text, length);
    if (slots[slot] === text) {
      this.misses = 0;
      writer.taggedByte(Tag.SameText, slot);
      return;
    }
    slots[slot] = text;
    writer.taggedByte(Tag.KeptText, slot);
    writer.byte(length);
    run.text += text;
    if (++this.misses % MOST_MISSES === 0) this.untilSlots = STRINGS_AFTER_MISSES;
  }

  private beginRun(text: string): void {
    const { writer } = this;
    writer.byte(Tag.NewText);
    this.endRun();
    this.run = { text, blank: writer.claim(Int32Array.BYTES_PER_ELEMENT) };
    writer.byte(text.length);
  }

  endRun(): void {
    if (!this.run) return;
    this.writer.fillWithPosition(this.run.blank);
    this.writer.string(this.run.text);
    this.run = undefined;
  }

  /** Returns what forgets all that is added from now on. */
  mark(): () => void {
    const run = this.run && { ...this.run };
    return () => {
      this.run = run;
      this.slots = undefined;
    };
  }

  reset(): void {
    this.run = this.slots = undefined;
    this.untilRuns = STRINGS_BEFORE_RUNS;
    this.untilSlots = STRINGS_BEFORE_SLOTS;
    this.misses = 0;
  }
}

export class TextReader {
  private run = '';
  private used = 0;
  /** The run's bytes. */
  private start = NO_RUN;
  private end = 0;
  private slots: string[] | undefined = undefined;

  constructor(private readonly reader: Reader) {}

  /** After Tag.Text. */
  next(): string {
    const { used } = this;
    return this.run.slice(used, (this.used = used + this.reader.byte()));
  }

  /** After Tag.KeptText. */
  nextToKeep(): string {
    return ((this.slots ??= EMPTY_SLOTS.slice())[this.reader.byte()] = this.next());
  }

  /** After Tag.SameText. */
  kept(): string {
    return (this.slots as string[])[this.reader.byte()];
  }

  /** After Tag.NewText. */
  firstOfRun(): string {
    const { reader } = this;
    if (this.start !== NO_RUN) {
      if (reader.position !== this.start) throw damaged('text out of its place');
      reader.position = this.end;
    }
    this.start = reader.start + reader.length();
    const resume = reader.position;
    reader.position = this.start;
    this.run = reader.string();
    this.used = 0;
    this.end = reader.position;
    reader.position = resume;
    return this.next();
  }

  reset(): void {
    this.run = '';
    this.start = NO_RUN;
    this.slots = undefined;
  }
}
