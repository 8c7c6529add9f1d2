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
    radius: f64,
}

impl<'a> Floor<'a> {
    /// For a disc that is `width` cells across, which must be above 0.
    pub fn new(field: &'a Field, width: f64) -> Self {
        Self { field, radius: 0.5 * width }
    }

    #[inline]
    pub fn fits(&self, node: Node) -> bool {
        self.distance(node) >= self.radius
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
    #[inline]
    fn distance(&self, Node { u, v }: Node) -> f64 {
        let (col, row, squared) = ((u - v) >> 1, (u + v) >> 1, self.field.squared());
        let corner = |right: i32, up: i32| {
            squared.get([(row + up) as usize, (col + right) as usize]).copied().unwrap_or(0)
        };
        if (u + v) & 1 == 0 {
            return f64::from(corner(0, 0)).sqrt();
        }
        let least = corner(0, 0).min(corner(1, 0)).min(corner(0, 1)).min(corner(1, 1));
        if least == 0 && self.field.obstacles().is_blocked(col as isize, row as isize) {
            return 0.0;
        }
        f64::from(least).sqrt() + 0.5
    }
}
