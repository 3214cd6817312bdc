//! Writes messages. Long lists go out in bulk, and prost does the rest.

use std::mem;

use bytes::BufMut;
use prost::{
    Message,
    encoding::{WireType, double, encode_key, encode_varint},
};

use super::{Answer, AnswerBatch, QueryBatch, TableChunk};

pub fn plain(message: impl Message, out: &mut impl BufMut) {
    message.encode_raw(out);
}

/// In one write where it can be, since each write to tonic's buffer checks for room.
#[inline]
pub fn answer(answer: Answer, out: &mut impl BufMut) {
    let mut buffer = [0; 64];
    let mut room = &mut buffer[..];
    if answer.encode(&mut room).is_err() {
        return answer.encode_raw(out);
    }
    let unused = room.len();
    out.put_slice(&buffer[..buffer.len() - unused]);
}

pub fn query_batch(mut batch: QueryBatch, out: &mut impl BufMut) {
    for (tag, list) in (1..).zip([&mut batch.n, &mut batch.k, &mut batch.row, &mut batch.column]) {
        let mut packed = Vec::with_capacity(list.len());
        for integer in mem::take(list) {
            encode_varint(integer.cast_unsigned(), &mut packed);
        }
        put_packed(tag, &packed, out);
    }
    batch.encode_raw(out);
}

pub fn answer_batch(mut batch: AnswerBatch, out: &mut impl BufMut) {
    put_doubles(2, &mem::take(&mut batch.values), out);
    put_doubles(3, &mem::take(&mut batch.log_values), out);
    batch.encode_raw(out);
}

pub fn table_chunk(mut chunk: TableChunk, out: &mut impl BufMut) {
    put_doubles(3, &mem::take(&mut chunk.values), out);
    put_doubles(4, &mem::take(&mut chunk.log_values), out);
    chunk.encode_raw(out);
}

fn put_doubles(tag: u32, list: &[f64], out: &mut impl BufMut) {
    if cfg!(target_endian = "little") {
        put_packed(tag, bytemuck::cast_slice(list), out);
    } else {
        double::encode_packed(tag, list, out);
    }
}

fn put_packed(tag: u32, packed: &[u8], out: &mut impl BufMut) {
    if !packed.is_empty() {
        encode_key(tag, WireType::LengthDelimited, out);
        encode_varint(packed.len() as u64, out);
        out.put_slice(packed);
    }
}
