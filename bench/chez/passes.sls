;;; The tutorial's passes from Source to Flat, for Chez Scheme's nanopass framework.
;;;
;;; Each has the algorithm of its namesake in docs/tutorial/scheme/src/passes. Variables are records
;;; whose fields hold what the analyses find, as in Chez Scheme's own compiler, since that is the
;;; fastest way to write them here. The passes for forms that no case has are left out.

(library (passes)
  (export parse compile unparse-Flat)
  (import (except (chezscheme) compile) (nanopass))

  (define-record-type var
    (nongenerative)
    (sealed #t)
    (fields name (mutable assigned?) (mutable box) (mutable reach) (mutable arity))
    (protocol (lambda (new) (lambda (name) (new name #f #f 0 #f)))))

  (define predicates
    '(not fixnum? integer? pair? vector? procedure? char? boolean? null? zero? eq? eqv? < <= = >= >))
  (define operations
    '(+ - * quotient remainder add1 sub1 char->integer void cons list car cdr set-car! set-cdr!
      vector make-vector vector-length vector-ref vector-set!))
  (define (predicate? prim) (eq? (getprop prim 'primitive) 'predicate))

  (define (name? x) (symbol? x))
  (define (prim? x) (symbol? x))
  (define (datum? x) (or (fixnum? x) (char? x) (boolean? x) (null? x) (eq? x (void))))
  (define (count? x) (fixnum? x))
  (define (maybe-var? x) (or (not x) (var? x)))

  (define-language Source
    (terminals (name (x)) (datum (d)))
    (Expr (e body)
      (literal d)
      (quote d)
      x
      (set! x e)
      (if e0 e1 e2)
      (when e0 e1)
      (seq e e* ...)
      (lambda (x* ...) body)
      (let ([x* e*] ...) body)
      (letrec ([x* e*] ...) body)
      (call e e* ...)))

  (define-language Renamed (extends Source)
    (terminals (- (name (x))) (+ (var (x)) (prim (pr))))
    (Expr (e body) (+ (apply pr e* ...))))
  (define-language Explicit (extends Renamed)
    (Expr (e body) (- (seq e e* ...)) (+ (begin (e* ...) e))))
  (define-language Quoted (extends Explicit)
    (Expr (e body) (- (literal d))))
  (define-language TwoArmed (extends Quoted)
    (Expr (e body) (- (when e0 e1))))
  (define-language Marked (extends TwoArmed)
    (Expr (e body) (+ (assigned (x* ...) body))))
  (define-language Purified (extends Marked)
    (Expr (e body) (- (letrec ([x* e*] ...) body)) (+ (fix (f* ...) body)))
    (Function (f) (+ (function x (x* ...) body))))
  (define-language Boxed (extends Purified)
    (Expr (e body) (- (set! x e) (assigned (x* ...) body))))
  (define-language Named (extends Boxed)
    (Expr (e body) (- (lambda (x* ...) body))))
  (define-language Free (extends Named)
    (Function (f) (- (function x (x* ...) body)) (+ (closure x (x0* ...) (x* ...) body))))
  (define-language Closed (extends Free)
    (terminals (+ (count (n))))
    (Expr (e body)
      (- (fix (f* ...) body))
      (+ (close (c* ...) body) (labels (f* ...) body) (unpack x (x* ...) body) (call-known x e* ...)))
    (Capture (c) (+ (capture x n (x* ...))))
    (Function (f) (- (closure x (x0* ...) (x* ...) body)) (+ (code x (x* ...) body))))
  (define-language Allocated (extends Closed)
    (Expr (e body)
      (- (close (c* ...) body) (unpack x (x* ...) body))
      (+ (allocate x n0 n1) (fill x0 n x1) (slot x n)))
    (Capture (c) (- (capture x n (x* ...)))))
  (define-language Lifted (extends Allocated)
    (entry Program)
    (Program (p) (+ (program (f* ...) body)))
    (Expr (e body) (- (labels (f* ...) body))))
  (define-language Normal (extends Lifted)
    (Expr (e body) (- (if e0 e1 e2)) (+ (branch e0 e1 e2) (truth d) (test pr e* ...))))
  (define-language Simple (extends Normal)
    (terminals (+ (maybe-var (mx))))
    (Expr (e body)
      (- (apply pr e* ...) (test pr e* ...) (call e e* ...) (call-known x e* ...))
      (+ (operate pr x* ...) (check pr x* ...) (invoke mx x* ...))))
  (define-language Blocks (extends Simple)
    (Expr (e body) (- (let ([x* e*] ...) body) (begin (e* ...) e)) (+ (block (s* ...) e)))
    (Statement (s) (+ (statement mx e))))
  (define-language Flat (extends Blocks)
    (Expr (e body) (- (invoke mx x* ...)) (+ (inner-call mx x* ...) (tail-call mx x* ...))))

  (define-pass parse : * (sexp) -> Source ()
    (Body : * (sexps) -> Expr ()
      `(seq ,(Expr (car sexps)) ,(map Expr (cdr sexps)) ...))
    (Expr : * (sexp) -> Expr ()
      (cond
        [(symbol? sexp) sexp]
        [(not (pair? sexp)) `(literal ,sexp)]
        [else
         (record-case sexp
           [(quote) (d) `(quote ,d)]
           [(set!) (x e) `(set! ,x ,(Expr e))]
           [(if) (test then . more)
            (if (null? more)
                `(when ,(Expr test) ,(Expr then))
                `(if ,(Expr test) ,(Expr then) ,(Expr (car more))))]
           [(begin) body (Body body)]
           [(lambda) (x* . body) `(lambda (,x* ...) ,(Body body))]
           [(let) (b* . body) `(let ([,(map car b*) ,(map Expr (map cadr b*))] ...) ,(Body body))]
           [(letrec) (b* . body)
            `(letrec ([,(map car b*) ,(map Expr (map cadr b*))] ...) ,(Body body))]
           [else `(call ,(Expr (car sexp)) ,(map Expr (cdr sexp)) ...)])]))
    (Expr sexp))

  (define-pass rename-variables : Source (ir) -> Renamed ()
    (definitions
      (define (extend x* new* env) (fold-left (lambda (env x new) (cons (cons x new) env)) env x* new*))
      (define (lookup x env) (cdr (or (assq x env) (errorf #f "~s is not bound" x)))))
    (Expr : Expr (ir env) -> Expr ()
      [,x (lookup x env)]
      [(set! ,x ,[e]) `(set! ,(lookup x env) ,e)]
      [(lambda (,x* ...) ,body)
       (let ([new* (map make-var x*)]) `(lambda (,new* ...) ,(Expr body (extend x* new* env))))]
      [(let ([,x* ,[e*]] ...) ,body)
       (let ([new* (map make-var x*)]) `(let ([,new* ,e*] ...) ,(Expr body (extend x* new* env))))]
      [(letrec ([,x* ,e*] ...) ,body)
       (let* ([new* (map make-var x*)] [env (extend x* new* env)])
         `(letrec ([,new* ,(map (lambda (e) (Expr e env)) e*)] ...) ,(Expr body env)))]
      [(call ,x ,[e*] ...)
       (guard (getprop x 'primitive) (not (assq x env)))
       `(apply ,x ,e* ...)])
    (Expr ir '()))

  (define-pass make-begin-explicit : Renamed (ir) -> Explicit ()
    (Expr : Expr (ir) -> Expr ()
      [(seq ,[e] ,[e*] ...)
       (let split ([last e] [rest e*] [effects '()])
         (cond
           [(pair? rest) (split (car rest) (cdr rest) (cons last effects))]
           [(null? effects) last]
           [else `(begin (,(reverse! effects) ...) ,last)]))]))

  (define-pass quote-constants : Explicit (ir) -> Quoted ()
    (Expr : Expr (ir) -> Expr ()
      [(literal ,d) `(quote ,d)]))

  (define-pass remove-one-armed-if : Quoted (ir) -> TwoArmed ()
    (Expr : Expr (ir) -> Expr ()
      [(when ,[e0] ,[e1]) `(if ,e0 ,e1 (quote ,(void)))]))

  (define-pass inline-direct-calls : TwoArmed (ir) -> TwoArmed ()
    (Expr : Expr (ir) -> Expr ()
      [(call ,[e] ,[e*] ...)
       (nanopass-case (TwoArmed Expr) e
         [(lambda (,x* ...) ,body) (guard (fx= (length x*) (length e*))) `(let ([,x* ,e*] ...) ,body)]
         [else `(call ,e ,e* ...)])]))

  (define-pass simplify-tests : TwoArmed (ir) -> TwoArmed ()
    (Expr : Expr (ir) -> Expr ()
      [(if ,[e0] ,[e1] ,[e2])
       (nanopass-case (TwoArmed Expr) e0
         [(quote ,d) (if d e1 e2)]
         [(apply ,pr ,e) (guard (eq? pr 'not)) `(if ,e ,e2 ,e1)]
         [else `(if ,e0 ,e1 ,e2)])]))

  (define-pass find-assigned : TwoArmed (ir) -> Marked ()
    (Mark : * (x* body) -> Expr ()
      (let ([x* (filter var-assigned? x*)]) (if (null? x*) body `(assigned (,x* ...) ,body))))
    (Expr : Expr (ir) -> Expr ()
      [(set! ,x ,[e]) (var-assigned?-set! x #t) `(set! ,x ,e)]
      [(lambda (,x* ...) ,[body]) `(lambda (,x* ...) ,(Mark x* body))]
      [(let ([,x* ,[e*]] ...) ,[body]) `(let ([,x* ,e*] ...) ,(Mark x* body))]
      [(letrec ([,x* ,[e*]] ...) ,[body]) `(letrec ([,x* ,e*] ...) ,(Mark x* body))])
    (Expr ir))

  (define-pass purify-letrec : Marked (ir) -> Purified ()
    (Function : * (x x* body) -> Function () `(function ,x (,x* ...) ,body))
    (Expr : Expr (ir) -> Expr ()
      [(letrec ([,x* ,[e*]] ...) ,[body])
       (let sort ([x* (reverse x*)] [e* (reverse e*)] [bound '()] [initial '()] [f* '()] [set* '()] [effects '()])
         (if (null? x*)
             (let* ([body (nanopass-case (Purified Expr) body [(assigned (,x* ...) ,body) body] [else body])]
                    [body (if (null? effects) body `(begin (,effects ...) ,body))]
                    [body (if (null? f*) body `(fix (,f* ...) ,body))]
                    [body (if (null? set*) body `(assigned (,set* ...) ,body))])
               (if (null? bound) body `(let ([,bound ,initial] ...) ,body)))
             (let ([x (car x*)] [e (car e*)] [more (cdr x*)] [e* (cdr e*)])
               (nanopass-case (Purified Expr) e
                 [(lambda (,x* ...) ,body)
                  (guard (not (var-assigned? x)))
                  (sort more e* bound initial (cons (Function x x* body) f*) set* effects)]
                 [(quote ,d)
                  (guard (not (var-assigned? x)))
                  (sort more e* (cons x bound) (cons e initial) f* set* effects)]
                 [else
                  (sort more e* (cons x bound) (cons `(quote ,(void)) initial) f* (cons x set*)
                    (cons `(set! ,x ,e) effects))]))))])
    (Expr ir))

  (define-pass box-assigned : Purified (ir) -> Boxed ()
    (Expr : Expr (ir) -> Expr ()
      [,x (let ([box (var-box x)]) (if box `(apply unbox ,box) x))]
      [(set! ,x ,[e]) `(apply set-box! ,(var-box x) ,e)]
      [(assigned (,x* ...) ,body)
       (let ([box* (map (lambda (x) (let ([box (make-var (var-name x))]) (var-box-set! x box) box)) x*)])
         `(let ([,box* ,(map (lambda (x) `(apply box ,x)) x*)] ...) ,(Expr body)))]))

  (define-pass bind-lambdas : Boxed (ir) -> Boxed ()
    (Make : * (x x* body) -> Function () `(function ,x (,x* ...) ,body))
    (Expr : Expr (ir) -> Expr ()
      [(let ([,x* ,[e*]] ...) ,[body])
       (let sort ([names x*] [values e*] [bound '()] [initial '()] [f* '()])
         (cond
           [(pair? names)
            (nanopass-case (Boxed Expr) (car values)
              [(lambda (,x* ...) ,body)
               (sort (cdr names) (cdr values) bound initial (cons (Make (car names) x* body) f*))]
              [else
               (sort (cdr names) (cdr values) (cons (car names) bound) (cons (car values) initial) f*)])]
           [(null? f*) `(let ([,x* ,e*] ...) ,body)]
           [(null? bound) `(fix (,f* ...) ,body)]
           [else `(let ([,(reverse! bound) ,(reverse! initial)] ...) (fix (,f* ...) ,body))]))])
    (Expr ir))

  (define-pass name-lambdas : Boxed (ir) -> Named ()
    (Expr : Expr (ir) -> Expr ()
      [(lambda (,x* ...) ,[body])
       (let ([x (make-var 'lambda)]) `(fix ((function ,x (,x* ...) ,body)) ,x))]))

  (define-pass find-free : Named (ir) -> Free ()
    (definitions
      (define depth 0)
      ;; The free variables of each procedure that the walk is inside, innermost first.
      (define open '())
      (define (bind! x) (var-reach-set! x depth)))
    (Function : Function (ir) -> Function ()
      [(function ,x (,x* ...) ,body)
       (set! depth (fx+ depth 1))
       (set! open (cons '() open))
       (bind! x)
       (for-each bind! x*)
       (let* ([body (Expr body)] [free (car open)])
         (set! depth (fx- depth 1))
         (set! open (cdr open))
         (bind! x)
         (for-each bind! free)
         `(closure ,x (,free ...) (,x* ...) ,body))])
    (Expr : Expr (ir) -> Expr ()
      [,x (do ([level (var-reach x) (fx+ level 1)] [open open (cdr open)])
              ((fx>= level depth) (bind! x) x)
            (set-car! open (cons x (car open))))]
      [(let ([,x* ,[e*]] ...) ,body) (for-each bind! x*) `(let ([,x* ,e*] ...) ,(Expr body))]
      [(fix (,f* ...) ,body)
       (for-each (lambda (f) (nanopass-case (Named Function) f [(function ,x (,x* ...) ,body) (bind! x)])) f*)
       `(fix (,(map Function f*) ...) ,(Expr body))])
    (Expr ir))

  ;; A procedure's variable serves as the label of its code.
  (define-pass convert-closures : Free (ir) -> Closed ()
    (Capture : Function (ir) -> Capture ()
      [(closure ,x (,x0* ...) (,x* ...) ,body) `(capture ,x ,(length x*) (,x0* ...))])
    (Code : Function (ir) -> Function ()
      [(closure ,x (,x0* ...) (,x* ...) ,[body])
       (if (null? x0*)
           `(code ,x (,x ,x* ...) ,body)
           `(code ,x (,x ,x* ...) (unpack ,x (,x0* ...) ,body)))])
    (Expr : Expr (ir) -> Expr ()
      [(fix (,f* ...) ,[body]) `(close (,(map Capture f*) ...) (labels (,(map Code f*) ...) ,body))])
    (Expr ir))

  (define-pass call-known : Closed (ir) -> Closed ()
    (Expr : Expr (ir) -> Expr ()
      [(close (,c* ...) ,body)
       (for-each (lambda (c) (nanopass-case (Closed Capture) c [(capture ,x ,n (,x* ...)) (var-arity-set! x n)])) c*)
       `(close (,c* ...) ,(Expr body))]
      [(call ,x ,e* ...)
       (guard (eq? (var-arity x) (length e*)))
       `(call-known ,x ,x ,(map Expr e*) ...)]))

  (define-pass make-closures-explicit : Closed (ir) -> Allocated ()
    (Expr : Expr (ir) -> Expr ()
      [(close (,c* ...) ,[body])
       (let next ([c* c*] [bound '()] [made '()] [fills '()])
         (if (null? c*)
             `(let ([,bound ,made] ...) ,(if (null? fills) body `(begin (,fills ...) ,body)))
             (nanopass-case (Closed Capture) (car c*)
               [(capture ,x ,n (,x* ...))
                (do ([x* x* (cdr x*)] [i 0 (fx+ i 1)] [fills fills (cons `(fill ,x ,i ,(car x*)) fills)])
                    ((null? x*) (next (cdr c*) (cons x bound) (cons `(allocate ,x ,n ,i) made) fills)))])))]
      [(unpack ,x (,x* ...) ,[body])
       (let ([slots (let next ([x* x*] [i 0]) (if (null? x*) '() (cons `(slot ,x ,i) (next (cdr x*) (fx+ i 1)))))])
         `(let ([,x* ,slots] ...) ,body))]))

  (define-pass lift-code : Allocated (ir) -> Lifted ()
    (definitions (define lifted '()))
    (Function : Function (ir) -> Function ())
    (Expr : Expr (ir) -> Expr ()
      [(labels (,[f*] ...) ,[body]) (set! lifted (append f* lifted)) body])
    (let ([body (Expr ir)]) `(program (,lifted ...) ,body)))

  (define-pass normalise-contexts : Lifted (ir) -> Normal ()
    (definitions
      (define (useful? e)
        (nanopass-case (Lifted Expr) e [,x #f] [(quote ,d) #f] [else #t]))
      (define (effects e*) (map Value (filter useful? e*))))
    (Value : Expr (ir) -> Expr ()
      [(let ([,x* ,[Value : e*]] ...) ,[Value : body]) `(let ([,x* ,e*] ...) ,body)]
      [(call ,[Value : e] ,[Value : e*] ...) `(call ,e ,e* ...)]
      [(call-known ,x ,[Value : e*] ...) `(call-known ,x ,e* ...)]
      [(if ,[Test : e0] ,[Value : e1] ,[Value : e2]) `(branch ,e0 ,e1 ,e2)]
      [(begin (,e* ...) ,[Value : e]) `(begin (,(effects e*) ...) ,e)]
      [(apply ,pr ,[Value : e*] ...)
       (if (predicate? pr) `(branch (test ,pr ,e* ...) (quote #t) (quote #f)) `(apply ,pr ,e* ...))])
    (Test : Expr (ir) -> Expr ()
      [(if ,[Test : e0] ,[Test : e1] ,[Test : e2]) `(branch ,e0 ,e1 ,e2)]
      [(let ([,x* ,[Value : e*]] ...) ,[Test : body]) `(let ([,x* ,e*] ...) ,body)]
      [(begin (,e* ...) ,[Test : e]) `(begin (,(effects e*) ...) ,e)]
      [(quote ,d) `(truth ,(and d #t))]
      [(apply ,pr ,e* ...) (guard (predicate? pr)) `(test ,pr ,(map Value e*) ...)]
      [else `(test true? ,(Value ir))])
    (Function : Function (ir) -> Function ()
      [(code ,x (,x* ...) ,[Value : body]) `(code ,x (,x* ...) ,body)])
    (Program : Program (ir) -> Program ()
      [(program (,[f*] ...) ,[Value : body]) `(program (,f* ...) ,body)]))

  (define-pass remove-complex-operands : Normal (ir) -> Simple ()
    (Naming : * (e* operation) -> Expr ()
      (let next ([e* (reverse e*)] [x* '()] [bound '()] [initial '()])
        (cond
          [(null? e*) (if (null? bound) (operation x*) `(let ([,bound ,initial] ...) ,(operation x*)))]
          [(var? (car e*)) (next (cdr e*) (cons (car e*) x*) bound initial)]
          [else
           (let ([t (make-var 't)]) (next (cdr e*) (cons t x*) (cons t bound) (cons (car e*) initial)))])))
    (Expr : Expr (ir) -> Expr ()
      [(apply ,pr ,[e*] ...) (Naming e* (lambda (x*) `(operate ,pr ,x* ...)))]
      [(test ,pr ,[e*] ...) (Naming e* (lambda (x*) `(check ,pr ,x* ...)))]
      [(call ,[e] ,[e*] ...) (Naming (cons e e*) (lambda (x*) `(invoke #f ,x* ...)))]
      [(call-known ,x ,[e*] ...) (Naming e* (lambda (x*) `(invoke ,x ,x* ...)))]))

  (define-pass flatten-let : Simple (ir) -> Blocks ()
    (definitions
      ;; Gives what is left of an expression, and the statements so far, last first.
      (define (flatten e s*)
        (nanopass-case (Simple Expr) e
          [(let ([,x* ,e*] ...) ,body) (flatten body (fold-left state s* x* e*))]
          [(begin (,e* ...) ,e) (flatten e (fold-left (lambda (s* e) (state s* #f e)) s* e*))]
          [else (values (Expr e) s*)]))
      (define (state s* x e)
        (let-values ([(e s*) (flatten e s*)])
          (cons (with-output-language (Blocks Statement) `(statement ,x ,e)) s*)))
      (define (block e)
        (let-values ([(e s*) (flatten e '())])
          (if (null? s*) e (with-output-language (Blocks Expr) `(block (,(reverse! s*) ...) ,e))))))
    (Expr : Expr (ir) -> Expr ()
      [(let ([,x* ,e*] ...) ,body) (block ir)]
      [(begin (,e* ...) ,e) (block ir)]))

  (define-pass mark-tail-calls : Blocks (ir) -> Flat ()
    (Statement : Statement (ir) -> Statement ()
      [(statement ,mx ,e) `(statement ,mx ,(Expr e #f))])
    (Expr : Expr (ir [tail? #t]) -> Expr ()
      [(invoke ,mx ,x* ...) (if tail? `(tail-call ,mx ,x* ...) `(inner-call ,mx ,x* ...))]))

  (define passes
    (list rename-variables make-begin-explicit quote-constants remove-one-armed-if
      inline-direct-calls simplify-tests find-assigned purify-letrec box-assigned bind-lambdas
      name-lambdas find-free convert-closures call-known make-closures-explicit lift-code
      normalise-contexts remove-complex-operands flatten-let mark-tail-calls))

  (define (compile tree) (fold-left (lambda (tree pass) (pass tree)) tree passes))

  (for-each (lambda (prim) (putprop prim 'primitive 'predicate)) predicates)
  (for-each (lambda (prim) (putprop prim 'primitive 'operation)) operations))
