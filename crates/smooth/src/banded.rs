//! Symmetric band matrices and their Cholesky factors.

/// A symmetric matrix whose entries lie within `WIDTH - 1` of the diagonal.
#[derive(Clone, Debug)]
pub(crate) struct Banded<const WIDTH: usize> {
    /// `rows[i][k]` is the entry in row `i` and column `i - k`.
    rows: Vec<[f64; WIDTH]>,
}

impl<const WIDTH: usize> Banded<WIDTH> {
    pub(crate) fn zeros(size: usize) -> Self {
        Self { rows: vec![[0.0; WIDTH]; size] }
    }

    /// Adds `weight` times the outer product of a vector that is `values` from index `first` on.
    #[inline]
    pub(crate) fn add_outer<const N: usize>(
        &mut self,
        first: usize,
        weight: f64,
        values: [f64; N],
    ) {
        for (index, row) in self.rows[first..first + N].iter_mut().enumerate() {
            for back in 0..=index {
                row[back] += weight * values[index] * values[index - back];
            }
        }
    }

    /// Adds the product with `vector` to `out`, and returns the dot product of the two.
    pub(crate) fn add_product(&self, vector: &[f64], out: &mut [f64]) -> f64 {
        let mut dot = 0.0;
        for (index, row) in self.rows.iter().enumerate() {
            let mut behind = 0.0;
            for back in (1..WIDTH).filter(|&back| back <= index) {
                behind += row[back] * vector[index - back];
                out[index - back] += row[back] * vector[index];
            }
            out[index] += row[0] * vector[index] + behind;
            dot += vector[index] * (row[0] * vector[index] + 2.0 * behind);
        }
        dot
    }

    /// Adds a matrix of the same size.
    pub(crate) fn add(&mut self, other: &Self) {
        for (sum, entry) in self.rows.as_flattened_mut().iter_mut().zip(other.rows.as_flattened()) {
            *sum += entry;
        }
    }

    /// The factor `L` of `L Lᵀ`. A variable that no term holds gets a small pivot of its own.
    pub(crate) fn factor(mut self) -> Cholesky<WIDTH> {
        for index in 0..self.rows.len() {
            let mut row = self.rows[index];
            for back in (1..WIDTH).rev().filter(|&back| back <= index) {
                let other = &self.rows[index - back];
                let known: f64 =
                    (back + 1..WIDTH).map(|further| row[further] * other[further - back]).sum();
                row[back] = (row[back] - known) * other[0];
            }
            let pivot = row[0] - row[1..].iter().map(|entry| entry * entry).sum::<f64>();
            row[0] = pivot.max(1e-9).sqrt().recip();
            self.rows[index] = row;
        }
        Cholesky { rows: self.rows }
    }
}

/// A lower band matrix `L`, laid out as [`Banded`] but with its diagonal inverted.
pub(crate) struct Cholesky<const WIDTH: usize> {
    rows: Vec<[f64; WIDTH]>,
}

impl<const WIDTH: usize> Cholesky<WIDTH> {
    /// Replaces `vector` by `L⁻¹ vector`.
    pub(crate) fn solve_lower(&self, vector: &mut [f64]) {
        let mut recent = [0.0; WIDTH];
        for (row, value) in self.rows.iter().zip(vector) {
            // The newest value comes last, which keeps the chain of dependent steps short.
            let rest =
                (1..WIDTH).rev().fold(*value, |rest, back| rest - row[back] * recent[back - 1]);
            *value = rest * row[0];
            recent = std::array::from_fn(|back| if back == 0 { *value } else { recent[back - 1] });
        }
    }

    /// Replaces `vector` by `L⁻ᵀ vector`.
    pub(crate) fn solve_upper(&self, vector: &mut [f64]) {
        let mut owed = [0.0; WIDTH];
        for (row, value) in self.rows.iter().zip(vector).rev() {
            *value = (*value - owed[0]) * row[0];
            owed = std::array::from_fn(|back| {
                if back + 1 < WIDTH { owed[back + 1] + row[back + 1] * *value } else { 0.0 }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solving_undoes_multiplying() {
        let mut matrix = Banded::<4>::zeros(9);
        for first in 0..6 {
            matrix.add_outer(first, 1.0 + first as f64, [1.0, -2.0, 0.5, 3.0]);
        }
        (0..9).for_each(|index| matrix.add_outer(index, 0.3, [1.0]));
        let (vector, mut product) = ([3.0, -1.0, 4.0, 1.0, -5.0, 9.0, 2.0, -6.0, 5.0], [0.0; 9]);
        matrix.add_product(&vector, &mut product);
        let factor = matrix.factor();
        factor.solve_lower(&mut product);
        factor.solve_upper(&mut product);
        assert!(
            product.iter().zip(vector).all(|(found, expected)| (found - expected).abs() < 1e-9)
        );
    }
}
