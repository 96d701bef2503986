//! Parses Bril text. A mistake costs one instruction or function, and parsing goes on.

use filo_ir::{Diagnostic, SourceFile, Span};
use logos::{Lexer, Logos};

use super::lex::Token;
use crate::{
    Function, Import, ImportedFunction, Instruction, Item, Literal, Name, Opcode, Parameter,
    Program, Type,
};

/// A file with more syntax errors than this is not Bril, and the rest would be noise.
const MAX_ERRORS: usize = 50;

/// A failure whose diagnostic has been recorded.
struct Reported;

type Parsed<T> = Result<T, Reported>;

pub(crate) fn read(file: &SourceFile) -> Result<Program, Vec<Diagnostic>> {
    let lexer = Token::lexer(file.text());
    let mut parser = Parser { file, lexer, token: Token::End, last: Span::NONE, errors: vec![] };
    parser.advance();
    let program = parser.program();
    if parser.errors.is_empty() { Ok(program) } else { Err(parser.errors) }
}

struct Parser<'a> {
    file: &'a SourceFile,
    lexer: Lexer<'a, Token>,
    token: Token,
    /// The token before the current one.
    last: Span,
    errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn program(&mut self) -> Program {
        let mut program = Program::default();
        while self.token != Token::End {
            if self.eat("from") {
                match self.import() {
                    Ok(import) => program.imports.push(import),
                    Err(Reported) => self.skip_past(";"),
                }
            } else {
                match self.function() {
                    Ok(function) => program.functions.push(function),
                    Err(Reported) => self.skip_past("}"),
                }
            }
        }
        program
    }

    fn import(&mut self) -> Parsed<Import> {
        let path = self.name(Token::Path, "a path in double quotes")?;
        self.expect("import")?;
        let functions = self.list(";", |parser| {
            let name = parser.function_name()?;
            let alias = parser.eat("as").then(|| parser.function_name()).transpose()?;
            Ok(ImportedFunction { name, alias })
        })?;
        Ok(Import { path, functions })
    }

    fn function(&mut self) -> Parsed<Function> {
        let name = self.function_name()?;
        let parameters = if self.eat("(") { self.list(")", Self::parameter)? } else { Vec::new() };
        let result = self.annotation()?;
        self.expect("{")?;
        let mut body = Vec::new();
        while !self.eat("}") {
            if matches!(self.token, Token::End | Token::Function) {
                let error = self.expected("`}`").at(name.span, "to close this function");
                self.report(error);
                break;
            }
            match self.item() {
                Ok(item) => body.push(item),
                Err(Reported) => self.skip_past(";"),
            }
        }
        Ok(Function { name, parameters, result, body })
    }

    fn function_name(&mut self) -> Parsed<Name> {
        self.name(Token::Function, "a function such as `@main`")
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let name = self.name(Token::Word, "a parameter")?;
        self.expect(":")?;
        Ok(Parameter { name, ty: self.ty()? })
    }

    fn annotation(&mut self) -> Parsed<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let mut pointers = 0;
        while self.eat("ptr") {
            self.expect("<")?;
            pointers += 1;
        }
        let base = self.take(Token::Word, "a type")?;
        (0..pointers).try_for_each(|_| self.expect(">"))?;
        Type::new(base, pointers, start).map_err(|error| self.report(error))
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.token == Token::Label {
            let label = self.name(Token::Label, "a label")?;
            // What follows is most likely a sound instruction, so do not skip it.
            let _ = self.expect(":");
            return Ok(Item::Label(label));
        }
        let first = self.name(Token::Word, "an instruction or a label")?;
        let mut instruction = Instruction::new(Opcode::Nop, first.span);
        let op = if self.at(":") || self.at("=") {
            instruction.dest = Some(first);
            instruction.ty = self.annotation()?;
            self.expect("=")?;
            self.take(Token::Word, "an operation")?
        } else {
            first.text.as_str()
        };
        instruction.op = Opcode::named(op);
        match instruction.op {
            Opcode::Const => instruction.value = Some(self.literal()?),
            _ => self.operands(&mut instruction)?,
        }
        self.expect(";")?;
        instruction.span = first.span.to(self.last);
        Ok(Item::Instruction(instruction))
    }

    /// Variables, functions and labels, in any order.
    fn operands(&mut self, instruction: &mut Instruction) -> Parsed<()> {
        loop {
            let names = match self.token {
                Token::Word => &mut instruction.arguments,
                Token::Function => &mut instruction.functions,
                Token::Label => &mut instruction.labels,
                Token::Number | Token::Char => {
                    let error = self.expected("a variable");
                    return Err(self.report(error.help("put the value in a variable with `const`")));
                }
                _ => return Ok(()),
            };
            names.push(self.name(self.token, "an operand")?);
        }
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let text = self.lexer.slice();
        let literal = match self.token {
            Token::Number => Literal::number(text),
            Token::Char => Literal::character(&text[1..text.len() - 1]),
            _ => text.parse().map(Literal::Bool).ok(),
        };
        let Some(literal) = literal else {
            return self.fail("a number, `true`, `false` or one character in single quotes");
        };
        self.advance();
        Ok(literal)
    }

    /// Elements between commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, element: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(element(self)?);
            if !self.eat(",") && !self.at(close) {
                return self.fail(&format!("`,` or `{close}`"));
            }
        }
        Ok(elements)
    }

    fn name(&mut self, token: Token, what: &str) -> Parsed<Name> {
        let text = self.take(token, what)?;
        let bare = match token {
            Token::Function | Token::Label => &text[1..],
            Token::Path => &text[1..text.len() - 1],
            _ => text,
        };
        Ok(Name::new(bare, self.last))
    }

    fn take(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        if self.token != token {
            return self.fail(what);
        }
        let text = self.lexer.slice();
        self.advance();
        Ok(text)
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.fail(&format!("`{text}`")) }
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    fn at(&self, text: &str) -> bool {
        self.token != Token::End && self.lexer.slice() == text
    }

    fn advance(&mut self) {
        self.last = self.span();
        self.token = match self.lexer.next() {
            Some(token) if self.errors.len() < MAX_ERRORS => token.unwrap_or(Token::Stray),
            _ => Token::End,
        };
    }

    /// Recovers from a mistake. Only a skip to the end of a function passes a `}`.
    fn skip_past(&mut self, text: &str) {
        while !self.eat(text) && !self.at("}") && self.token != Token::End {
            self.advance();
        }
    }

    fn span(&self) -> Span {
        self.file.span(self.lexer.span())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        if self.token == Token::End {
            return Diagnostic::error(format!("expected {what}, but the file ends"))
                .at(self.last, "after this");
        }
        let found = self.lexer.slice();
        Diagnostic::error(format!("expected {what}, found `{found}`")).at(self.span(), "")
    }

    fn fail<T>(&mut self, what: &str) -> Parsed<T> {
        Err(self.report(self.expected(what)))
    }

    /// Keeps one error a place, as the later ones only follow from it.
    fn report(&mut self, error: Diagnostic) -> Reported {
        let repeats = self.errors.last().is_some_and(|last| last.span() == error.span());
        if !repeats && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
        Reported
    }
}
