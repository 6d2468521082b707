// Whole numbers below 2³¹, seven bits to a byte.

export class NumberWriter {
  private buffer = new Uint8Array(1024);
  private length = 0;

  write(value: number): this {
    if (this.length + 5 > this.buffer.length) {
      const larger = new Uint8Array(this.buffer.length * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.length++] = (rest & 0x7f) | 0x80;
    this.buffer[this.length++] = rest;
    return this;
  }

  writeSigned(value: number): this {
    return this.write(value < 0 ? -2 * value - 1 : 2 * value);
  }

  bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }
}

export class NumberReader {
  constructor(
    private readonly bytes: Uint8Array,
    private offset: number,
  ) {}

  read(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.offset++] as number;
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value;
    }
  }

  readSigned(): number {
    const value = this.read();
    return value & 1 ? -((value + 1) >> 1) : value >> 1;
  }
}
