//! Enums whose values are each spelt by one word, in source text and in dumps alike.

macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How it is spelt.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The value that is spelt `word`.
            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl filo_ir::Atom for $name {
            fn print(&self, out: &mut filo_ir::Printer) {
                out.text(self.as_str());
            }

            fn parse(input: &mut filo_ir::Parser<'_>) -> filo_ir::Parsed<Self> {
                // The longest match, so that `<=` is not read as `<`.
                let matches = Self::ALL.iter().filter(|value| input.peek(value.as_str()));
                match matches.max_by_key(|value| value.as_str().len()) {
                    Some(&value) if input.eat(value.as_str()) => Ok(value),
                    _ => Err(input.expected($what)),
                }
            }

            #[inline]
            fn store(self, _: &mut filo_ir::Store) -> filo_ir::Word {
                self as filo_ir::Word
            }

            #[inline]
            fn load(word: filo_ir::Word, _: &filo_ir::Store) -> Self {
                Self::ALL[word as usize]
            }
        }
    };
}

pub(crate) use words;
