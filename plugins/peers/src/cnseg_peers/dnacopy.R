# Away from its defaults, DNAcopy works out a stopping boundary at each call. A user pays for that
# once for a whole cohort, so it is kept here too.
boundaries <- list()
boundary <- function(alpha, permutations) {
  key <- paste(alpha, permutations)
  if (is.null(boundaries[[key]])) {
    boundaries[[key]] <<- getbdry(0.05, permutations, floor(permutations * alpha) + 1)
  }
  boundaries[[key]]
}

function(probes, weights, alpha, permutations, min_width, weighted, smooth, undo, undo_sd, undo_prune) {
  if (nrow(probes) < 2 * min_width) return(NULL)  # too few to split, or to measure the noise on
  data <- CNA(probes$value, probes$chromosome, seq_len(nrow(probes)), presorted = TRUE)
  if (smooth) data <- smooth.CNA(data)
  options <- list(
    quote(data), alpha = alpha, nperm = permutations, min.width = min_width, verbose = 0,
    undo.splits = if (undo == "sd") "sdundo" else undo, undo.SD = undo_sd, undo.prune = undo_prune
  )
  if (weighted) options$weights <- weights
  if (alpha != 0.01 || permutations != 10000) options$sbdry <- boundary(alpha, permutations)
  cumsum(do.call("segment", options)$output$num.mark)
}
