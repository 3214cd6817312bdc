use std::collections::VecDeque;

use super::{Fold, Method, Table, cost, counter::Counter, expected, lanczos, stepper::Stepper};
use crate::model::{Error, Group, Limits, Value};

/// One pass that gives a table for each of several k. Each has the bits it would have alone.
pub struct Build<K> {
    /// The reduced group of the largest k.
    group: Group,
    method: Method,
    limits: Limits,
    ks: K,
    stepper: Option<Stepper>,
    counter: Option<Counter>,
    /// Results of the last leap; `None` where it was not accurate enough.
    leapt: VecDeque<(u64, Option<Table>)>,
}

impl<K: Iterator<Item = u64>> Build<K> {
    /// `ks` ascend, up to `group.k`, and `method` was planned for each of them.
    pub fn new(group: Group, method: Method, ks: K, limits: Limits) -> Self {
        Self { group, method, limits, ks, stepper: None, counter: None, leapt: VecDeque::new() }
    }

    /// The next k and its table.
    pub async fn next(&mut self) -> Option<(u64, Result<Table, Error>)> {
        let (k, leapt) = if self.method == Method::Lanczos {
            self.leap().await?
        } else {
            (self.ks.next()?, None)
        };
        let table = match self.method {
            Method::Certain => {
                Ok(Table::new(Fold::of(&self.group, self.group.board).0, vec![Value::ONE]))
            }
            Method::Impossible => Ok(Table::impossible(self.group.board)),
            Method::DieOut => self.die_out(k).await,
            Method::Step => self.step(k).await,
            Method::Count => Ok(self.count(k).await),
            Method::Lanczos => match leapt {
                Some(table) => Ok(table),
                None => self.step_after_all(k).await,
            },
            Method::Iterate => expected::iterate(&self.group, &self.limits).await,
            Method::Eliminate => Ok(expected::eliminate(&self.group).await),
        };
        Some((k, table))
    }

    async fn leap(&mut self) -> Option<(u64, Option<Table>)> {
        if self.leapt.is_empty() {
            let (fold, moves) = Fold::of(&self.group, self.group.board);
            let ks: Vec<u64> =
                self.ks.by_ref().take(lanczos::tables_abreast(fold, &moves)).collect();
            if !ks.is_empty() {
                let tables = lanczos::leap(&self.group, &ks).await;
                self.leapt.extend(ks.into_iter().zip(tables));
            }
        }
        self.leapt.pop_front()
    }

    async fn step(&mut self, k: u64) -> Result<Table, Error> {
        let stepper = match self.stepper.take() {
            Some(stepper) => stepper,
            None => Stepper::new(self.group.clone(), self.limits).await,
        };
        self.stepper.insert(stepper).table(k).await
    }

    async fn count(&mut self, k: u64) -> Table {
        let counter = match self.counter.take() {
            Some(counter) => counter,
            None => Counter::new(self.group.clone()).await,
        };
        self.counter.insert(counter).table(k).await
    }

    fn stepping_work(&self, k: u64) -> f64 {
        cost::stepping(&Group { k, ..self.group.clone() }, 1.0).work
    }

    async fn step_after_all(&mut self, k: u64) -> Result<Table, Error> {
        self.limits.check_work(self.stepping_work(k)).map_err(|refusal| {
            Error::over_limit(
                "work",
                format_args!("only stepping keeps the promised accuracy here, and {refusal}"),
            )
        })?;
        self.step(k).await
    }

    /// A walk with as many moves as there are cells has a loop, and so can go on for ever.
    async fn die_out(&mut self, k: u64) -> Result<Table, Error> {
        let cells = Fold::of(&self.group, self.group.board).0.cell_count() as u64;
        if self.step(cells).await?.is_impossible() {
            return Ok(Table::impossible(self.group.board));
        }
        Err(self.limits.too_much_work(self.stepping_work(k)))
    }
}
