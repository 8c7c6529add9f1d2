//! Where a disc fits, read from the distance field at the corners and the centres of cells.
//!
//! Together those form a square lattice that is turned by 45 degrees. It has a node in the middle of
//! every upright or level door, whether that is an odd or an even number of cells wide.

use std::ops::{Add, Neg};

use clearway_esdf::Field;
use clearway_map::GridPoint;

/// A node of the turned lattice, or a step between two. `u` runs north-east and `v` north-west.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub u: i32,
    pub v: i32,
}

impl Node {
    pub fn point(self) -> GridPoint {
        GridPoint::new(0.5 * f64::from(self.u - self.v), 0.5 * f64::from(self.u + self.v))
    }

    /// This step, turned a quarter to the left.
    pub fn left(self) -> Self {
        Self { u: -self.v, v: self.u }
    }

    /// How many steps along `u` and `v` lead to `other`.
    pub fn steps_to(self, other: Self) -> usize {
        (self.u.abs_diff(other.u) + self.v.abs_diff(other.v)) as usize
    }

    /// Whether it is the centre of a cell, or else a corner.
    fn is_centre(self) -> bool {
        (self.u + self.v) & 1 == 1
    }

    /// It and its eight neighbours.
    fn around(self) -> impl Iterator<Item = Self> {
        (-1..=1).flat_map(move |u| (-1..=1).map(move |v| self + Self { u, v }))
    }
}

impl Add for Node {
    type Output = Self;

    fn add(self, step: Self) -> Self {
        Self { u: self.u + step.u, v: self.v + step.v }
    }
}

impl Neg for Node {
    type Output = Self;

    fn neg(self) -> Self {
        Self { u: -self.u, v: -self.v }
    }
}

/// The nodes at which a disc of one width fits. It can move between any two neighbours of those.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    field: &'a Field,
    /// The least squared distance that a corner needs, and that the four round a centre do.
    needed: [u32; 2],
}

impl<'a> Floor<'a> {
    /// For a disc that is `width` cells across, which must be above 0.
    pub fn new(field: &'a Field, width: f64) -> Self {
        let squared = |distance: f64| distance.max(0.0).powi(2).ceil() as u32;
        Self { field, needed: [squared(0.5 * width), squared(0.5 * width - 0.5)] }
    }

    #[inline]
    pub fn fits(&self, node: Node) -> bool {
        self.squared(node)
            .is_some_and(|it| u32::from(it) >= self.needed[usize::from(node.is_centre())])
    }

    /// The node from which to set out for `point`: uphill from it, until the disc fits or the floor
    /// gets no wider. A robot that stands by a wall is not in a narrow place.
    pub fn widest_near(&self, point: GridPoint) -> Node {
        let [u, v] = [point.y + point.x, point.y - point.x].map(|along| along.round() as i32);
        let mut node = Node { u, v };
        while !self.fits(node) {
            let highest =
                node.around().max_by(|&a, &b| self.distance(a).total_cmp(&self.distance(b)));
            match highest.filter(|&next| self.distance(next) > self.distance(node)) {
                Some(next) => node = next,
                None => break,
            }
        }
        node
    }

    /// The distance to the obstacles. At a centre it is exact along the axes, and elsewhere up to a
    /// fifth of a cell short.
    fn distance(&self, node: Node) -> f64 {
        let inset = if node.is_centre() { 0.5 } else { 0.0 };
        self.squared(node).map_or(0.0, |squared| f64::from(squared).sqrt() + inset)
    }

    /// The squared distance of a corner, or the least of the four round a centre. There is none off
    /// the map, or in the middle of an obstacle.
    #[inline(always)]
    fn squared(&self, node: Node) -> Option<u16> {
        let [col, row] = [node.u - node.v, node.u + node.v].map(|twice| (twice >> 1) as usize);
        let corner = |col: usize, row: usize| self.field.squared().get([row, col]).copied();
        let own = corner(col, row)?;
        if !node.is_centre() {
            return Some(own);
        }
        let above = corner(col, row + 1)?.min(corner(col + 1, row + 1)?);
        let least = own.min(corner(col + 1, row)?).min(above);
        (least > 0 || !self.field.obstacles().is_blocked(col as isize, row as isize))
            .then_some(least)
    }
}
