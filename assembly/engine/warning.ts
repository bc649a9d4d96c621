/** A repetition that has been warned of, in its stream's list for as long as it goes on. */
@unmanaged
export class Warning {
  /** Null while it is in no list. */
  previous: Warning | null;
  next: Warning | null;
  start: i64;
  /** The rule that raised it. */
  owner: usize;
  /** Whether it speaks for any other rule that sees the same repetition. */
  isShared: bool;

  @inline get stands(): bool {
    return this.previous !== null;
  }

  insertAfter(head: Warning): void {
    const next = head.next;
    if (next) next.previous = this;
    this.next = next;
    this.previous = head;
    head.next = this;
  }

  @inline end(): void {
    const previous = this.previous;
    if (!previous) return;
    const next = this.next;
    if (next) next.previous = previous;
    previous.next = next;
    this.previous = null;
  }
}
