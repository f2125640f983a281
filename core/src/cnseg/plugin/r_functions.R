# Serves an RSegmenter: for each folder that is named on standard input, calls its function.
# The arguments are the method's name, and then its packages.
for (package in commandArgs(TRUE)[-1]) {
  suppressPackageStartupMessages(library(package, character.only = TRUE))
}

local({
  code <- NULL
  method <- NULL

  read_probes <- function(path, columns) {
    numbers <- readBin(path, "double", file.size(path) / 8, endian = "little")
    as.data.frame(matrix(numbers, ncol = length(columns), dimnames = list(NULL, columns)))
  }

  # The function gets those of `given` that it names. With `...`, it gets every parameter too.
  rows_from <- function(given, parameters) {
    named <- names(formals(method))
    parameters <- parameters["..." %in% named | names(parameters) %in% named]
    rows <- do.call("method", c(given[names(given) %in% named], parameters))
    if (length(rows) && !is.numeric(rows)) stop("the function must return indices, not a ", class(rows)[1])
    rows
  }

  serve <- function(folder) {
    request <- eval(parse(file.path(folder, "request.R"), encoding = "UTF-8"))
    if (!identical(request$code, code)) {
      method <<- eval(parse(text = request$code, encoding = "UTF-8"), globalenv())
      if (!any(c("values", "probes") %in% names(formals(method)))) {
        stop("the code must end in a function with the argument `values` or `probes`")
      }
      code <<- request$code
    }
    probes <- read_probes(file.path(folder, "probes.bin"), request$columns)
    set.seed(request$seed)
    if ("probes" %in% names(formals(method))) {
      rows <- rows_from(list(probes = probes, folder = folder, weights = if (request$weighted) probes$weight), request$parameters)
    } else {
      chromosomes <- split(seq_len(nrow(probes)), as.integer(probes$chromosome))
      rows <- unlist(lapply(chromosomes[lengths(chromosomes) > 1], function(own) {
        given <- list(values = probes$value[own], weights = if (request$weighted) probes$weight[own])
        found <- rows_from(given, request$parameters)
        if (anyNA(found) || any(found < 0 | found > length(own) + 1)) stop("an index lies outside its chromosome")
        own[1] - 1 + found
      }))
    }
    writeLines(sprintf("%.17g", as.numeric(rows)), file.path(folder, "breakpoints.txt"))
  }

  input <- file("stdin", "r")
  while (length(folder <- readLines(input, 1))) {
    answer <- tryCatch({
      serve(folder)
      "done"
    }, error = function(error) {
      cat("\n", conditionMessage(error), sep = "")
      "failed"
    })
    cat("\ncnseg: ", answer, "\n", sep = "")
    flush(stdout())
  }
})
