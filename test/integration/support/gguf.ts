/**
 * Encodes GGUF version 3, the model file that llama.cpp loads: a header, typed metadata, a table
 * of tensors, and then their data. Everything is little-endian.
 */

const VERSION = 3;
const ALIGNMENT_BYTES = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const FLOAT32_TENSOR = 0;

type Scalar = Exclude<keyof typeof VALUE_TYPES, "array">;
export type Metadata = Record<string, [Scalar, number | string | number[] | string[]]>;

/** A list of equally long rows. A single row is stored as a vector. */
export type Tensor = number[][];

function sized(bytes: number, write: (buffer: Buffer) => void): Buffer {
  const buffer = Buffer.alloc(bytes);
  write(buffer);
  return buffer;
}

const encode = {
  uint32: (value) => sized(4, (buffer) => buffer.writeUInt32LE(value)),
  int32: (value) => sized(4, (buffer) => buffer.writeInt32LE(value)),
  uint64: (value) => sized(8, (buffer) => buffer.writeBigUInt64LE(BigInt(value))),
  float32: (value) => sized(4, (buffer) => buffer.writeFloatLE(value)),
  string: (value) => Buffer.concat([encode.uint64(Buffer.byteLength(value)), Buffer.from(value)]),
};

function aligned(parts: Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat(parts, Math.ceil(length / ALIGNMENT_BYTES) * ALIGNMENT_BYTES);
}

function encodeValue([type, value]: Metadata[string]): Buffer[] {
  const tag = encode.uint32(VALUE_TYPES[type]);
  if (!Array.isArray(value)) return [tag, encode[type](value)];
  const items = value.map(encode[type]);
  return [encode.uint32(VALUE_TYPES.array), tag, encode.uint64(items.length), ...items];
}

export function encodeGguf(metadata: Metadata, tensors: Record<string, Tensor>): Buffer {
  const header = [
    Buffer.from("GGUF"),
    encode.uint32(VERSION),
    encode.uint64(Object.keys(tensors).length),
    encode.uint64(Object.keys(metadata).length),
  ];
  for (const [key, value] of Object.entries(metadata)) {
    header.push(encode.string(key), ...encodeValue(value));
  }

  const data: Buffer[] = [];
  let offset = 0;
  for (const [name, rows] of Object.entries(tensors)) {
    const shape = rows.length === 1 ? [rows[0].length] : [rows[0].length, rows.length];
    header.push(encode.string(name), encode.uint32(shape.length), ...shape.map(encode.uint64));
    header.push(encode.uint32(FLOAT32_TENSOR), encode.uint64(offset));
    const values = aligned(rows.flat().map(encode.float32));
    data.push(values);
    offset += values.length;
  }
  return Buffer.concat([aligned(header), ...data]);
}
