;;; measure.ss FILE REPEATS ROUNDS TRIP
;;;
;;; Compiles each expression of FILE, REPEATS times over, in each of ROUNDS rounds, collecting
;;; after every TRIP bytes. Prints the nanoseconds of each round, and how often each form results.

(import (except (chezscheme) compile) (passes))

(define-values (file repeats rounds trip)
  (apply (lambda (file . counts) (apply values file (map string->number counts)))
    (command-line-arguments)))

(define trees
  (with-input-from-file file
    (lambda ()
      (do ([sexp (read) (read)] [trees '() (cons (parse sexp) trees)])
          ((eof-object? sexp) (reverse trees))))))

(define (now)
  (let ([time (current-time 'time-monotonic)])
    (+ (* (time-second time) 1000000000) (time-nanosecond time))))

(define (time-round)
  (collect (collect-maximum-generation))
  (let ([start (now)])
    (do ([left repeats (fx- left 1)]) ((fx= left 0) (- (now) start))
      (for-each compile trees))))

(collect-trip-bytes trip)
(do ([left rounds (fx- left 1)]) ((fx= left 0))
  (printf "round ~a~%" (time-round)))

(let ([counts (make-eq-hashtable)])
  (let count ([sexp (map (lambda (tree) (unparse-Flat (compile tree))) trees)])
    (when (pair? sexp)
      (when (symbol? (car sexp)) (hashtable-update! counts (car sexp) add1 0))
      (for-each count sexp)))
  (vector-for-each
    (lambda (form) (printf "form ~a ~a~%" form (hashtable-ref counts form 0)))
    (hashtable-keys counts)))
