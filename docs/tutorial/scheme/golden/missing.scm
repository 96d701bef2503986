; A variable may have the name of a keyword that this subset lacks.
; scheme: check
(let ((when 1))
  (cond (when 2)))
