//! Whether patterns match every node of a form, by splitting on one column of them at a time. It
//! errs towards no: a pattern that tests a value, or a part of each element of a list, is left out.

use super::{Shape, Term};
use crate::deep;
use crate::grammar::{Arity, FieldInfo, Grammar, Kind, Tag};

/// What is still to be matched.
#[derive(Clone, Copy)]
enum Column {
    Field(&'static FieldInfo),
    Element(&'static Kind),
}

/// What one pattern asks of a column. An element has one term, and `None` asks nothing.
type Cell<'a> = Option<&'a [Term]>;

/// A pattern's cells, the next last.
type Row<'a> = Vec<Cell<'a>>;

pub(super) fn is_complete<'a>(
    grammar: &'static Grammar,
    tag: Tag,
    patterns: impl Iterator<Item = &'a Term>,
) -> bool {
    let usable = patterns.filter(|pattern| tests_only_forms(grammar, pattern));
    let rows: Vec<_> = usable.map(|pattern| vec![Some(std::slice::from_ref(pattern))]).collect();
    covers_form(grammar, tag, &rows, &[])
}

fn tests_only_forms(grammar: &Grammar, pattern: &Term) -> bool {
    let mut is_usable = true;
    pattern.for_each(&mut |term| {
        is_usable &=
            !matches!(term.shape, Shape::Literal(_) | Shape::Variable { is_again: true, .. });
        if term.repeats {
            term.for_each(&mut |part| {
                if let Shape::Node(tag, _) = part.shape {
                    let form = grammar.form(tag);
                    is_usable &= grammar.sorts[form.sort].forms.len() == 1
                        && form.fields.iter().all(|field| field.arity == Arity::One);
                }
            });
        }
    });
    is_usable
}

fn covers(grammar: &'static Grammar, rows: &[Row<'_>], columns: &[Column]) -> bool {
    // Without this, each list that is still to be matched would double the work.
    let takes_all = |row: &Row<'_>| row.iter().zip(columns).rev().all(|(&c, &at)| is_open(c, at));
    if rows.is_empty() || rows.iter().any(takes_all) {
        return !rows.is_empty();
    }
    let (&column, rest) = columns.split_last().expect("a row with no cells takes all");
    let cells = || rows.iter().filter_map(|row| row[rest.len()]);
    deep(|| match column {
        _ if cells().all(|cell| is_open(Some(cell), column)) => {
            covers(grammar, &split(rows, |_| Some(Vec::new())), rest)
        }
        Column::Field(field) => {
            let longest = cells().map(<[Term]>::len).max().unwrap_or(0);
            let mut lengths = match field.arity {
                Arity::One => 1..=1,
                Arity::Maybe => 0..=1,
                // Past this, a list is as long as any pattern's start and any other's end together.
                Arity::Many => 0..=2 * longest + 1,
            };
            lengths.all(|length| {
                let columns = [rest, &vec![Column::Element(&field.kind); length]].concat();
                covers(grammar, &split(rows, |cell| spread(cell, length)), &columns)
            })
        }
        Column::Element(&Kind::Node(sort)) => {
            grammar.sorts[sort].forms.iter().all(|&tag| covers_form(grammar, tag, rows, rest))
        }
        Column::Element(_) => false,
    })
}

/// Whether a cell matches anything in its column.
fn is_open(cell: Cell<'_>, column: Column) -> bool {
    match (cell, column) {
        (None, _) => true,
        (Some([term]), Column::Field(field)) if field.arity != Arity::One => term.repeats,
        (Some([term]), _) => matches!(term.shape, Shape::Variable { .. }),
        (Some(_), _) => false,
    }
}

/// Whether the rows cover all that is left, given that the next element has this form.
fn covers_form(grammar: &'static Grammar, tag: Tag, rows: &[Row<'_>], rest: &[Column]) -> bool {
    let fields = grammar.form(tag).fields;
    let rows = split(rows, |cell| match cell.map(|terms| &terms[0].shape) {
        Some(Shape::Node(own, fields)) => {
            (*own == tag).then(|| fields.iter().map(|terms| Some(&terms[..])).collect())
        }
        _ => Some(vec![None; fields.len()]),
    });
    let columns: Vec<_> = rest.iter().copied().chain(fields.iter().map(Column::Field)).collect();
    covers(grammar, &rows, &columns)
}

/// Replaces each row's next cell by its parts, and drops the rows for which there are none.
fn split<'a>(rows: &[Row<'a>], parts: impl Fn(Cell<'a>) -> Option<Row<'a>>) -> Vec<Row<'a>> {
    let rows = rows.iter().filter_map(|row| row.split_last());
    rows.filter_map(|(&next, rest)| Some([rest, &parts(next)?].concat())).collect()
}

/// What a field's pattern asks of each element, if it matches a field of this length.
fn spread(cell: Cell<'_>, length: usize) -> Option<Row<'_>> {
    let Some(terms) = cell else { return Some(vec![None; length]) };
    let spare = length.checked_sub(terms.iter().filter(|term| !term.repeats).count())?;
    let cells = terms.iter().flat_map(|term| match term.repeats {
        true => vec![None; spare],
        false => vec![Some(std::slice::from_ref(term))],
    });
    Some(cells.collect::<Row<'_>>()).filter(|cells| cells.len() == length)
}
