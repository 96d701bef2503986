; One run reports every mistake in names and arguments.
; scheme: check
(let ((total 0))
  (set! car cdr)
  (vectr-ref (cons totl) list))
