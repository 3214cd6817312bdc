use std::mem;

use super::parts::Part;
use crate::solver::{operator::Layer, vector};

/// Lanczos's three-term recurrence on the square of a part's sum over the moves.
///
/// Only two basis vectors are kept, so using the basis takes a second run with the same bits.
pub struct Recurrence<'a> {
    part: &'a Part<'a>,
    previous: Layer<f64>,
    current: Layer<f64>,
    half: Layer<f64>,
    next: Layer<f64>,
    /// The entry that links `previous` to `current`.
    link: f64,
}

impl<'a> Recurrence<'a> {
    pub async fn new(part: &'a Part<'a>) -> Self {
        let len = part.len();
        let mut current = Layer::zeros(len).await;
        vector::update([&mut current], [&part.start], |_, [start]| [start / part.start_norm]).await;
        let (previous, half, next) =
            (Layer::zeros(len).await, Layer::zeros(len).await, Layer::zeros(len).await);
        Self { part, previous, current, half, next, link: 0.0 }
    }

    pub fn basis(&self) -> &[f64] {
        &self.current
    }

    /// Advances, and returns the new row of the tridiagonal matrix as (diagonal, beside).
    pub async fn discover(&mut self) -> (f64, f64) {
        self.multiply().await;
        let (weights, link) = (&*self.part.weights, self.link);
        let read = [weights, &self.previous, &self.current];
        let diagonal =
            vector::combine([&mut self.next], read, |[next], [weight, previous, current]| {
                *next -= link * previous;
                weight * *next * current
            })
            .await;
        let square = vector::combine(
            [&mut self.next],
            [weights, &self.current],
            |[next], [weight, current]| {
                *next -= diagonal * current;
                weight * *next * *next
            },
        )
        .await;
        let beside = square.sqrt();
        let scale = beside.recip();
        vector::update([&mut self.previous], [&self.next], |_, [next]| [next * scale]).await;
        self.shift(beside);
        (diagonal, beside)
    }

    /// Advances by a row that [`Self::discover`] gave.
    pub async fn repeat(&mut self, (diagonal, beside): (f64, f64)) {
        self.multiply().await;
        let (link, scale) = (self.link, beside.recip());
        vector::update(
            [&mut self.previous],
            [&self.next, &self.current],
            |[previous], [next, current]| [(next - link * previous - diagonal * current) * scale],
        )
        .await;
        self.shift(beside);
    }

    async fn multiply(&mut self) {
        self.part.step(&self.current, &mut self.half).await;
        self.part.step(&self.half, &mut self.next).await;
    }

    fn shift(&mut self, beside: f64) {
        mem::swap(&mut self.previous, &mut self.current);
        self.link = beside;
    }
}
