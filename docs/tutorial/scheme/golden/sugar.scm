; Every form of sugar.
; scheme: run
; scheme: opt --stop-after to-core --dump-after remove-one-armed-if
(let loop ((rest '(1 #(2) . #\a)) (f car))
  (if #f 0)
  (or (and (pair? rest) (loop (cdr rest) f)) (f (cons rest 0))))
