# The object that ascat.loadData would make, so that reading files is no part of ASCAT's time.
as_loaded <- function(probes) {
  names <- paste0("p", seq_len(nrow(probes)))
  column <- function(values) data.frame(sample = values, row.names = names)
  places <- data.frame(chrs = as.character(probes$chromosome), pos = probes$position, row.names = names)
  list(
    Tumor_LogR = column(probes$value), Tumor_BAF = column(probes$baf), SNPpos = places,
    ch = unname(split(seq_along(names), probes$chromosome)), chr = ASCAT:::split_genome(places),
    chrs = unique(places$chrs), samples = "sample", gender = "XX", sexchromosomes = c("X", "Y"),
    isTargetedSeq = FALSE
  )
}

function(probes, folder, compression, penalty) {
  write <- function(...) writeBin(as.numeric(c(...)), file.path(folder, "ascat.bin"), endian = "little")
  major <- minor <- rep(NaN, nrow(probes))
  fit <- c(NaN, NaN)
  write(fit, major, minor)
  if (nrow(probes) < 100 || !mad(diff(probes$value))) return(NULL)  # ASCAT cannot measure the noise

  data <- as_loaded(probes)
  germline <- if (is.null(probes$normal_baf)) probes$genotype else probes$normal_baf
  if (is.null(germline)) stop("ASCAT needs the track genotype or normal_baf")
  if (any(germline == 2, na.rm = TRUE)) germline <- germline / 2
  data$Germline_BAF <- data$Germline_LogR <- data$Tumor_BAF
  data$Germline_BAF$sample <- germline
  data$Germline_LogR$sample <- 0
  data <- ascat.aspcf(data, penalty = penalty, out.dir = NA, seed = sample.int(1e9, 1))
  found <- ascat.runAscat(data, gamma = compression, img.dir = folder)

  level <- data$Tumor_LogR_segmented[, 1]
  if (length(found$purity)) {
    fit <- c(found$purity[1], found$ploidy[1])
    for (i in seq_len(nrow(found$segments))) {
      own <- found$segments[i, ]
      rows <- data$ch[[match(own$chr, data$chrs)]]
      rows <- rows[probes$position[rows] >= own$startpos & probes$position[rows] <= own$endpos]
      major[rows] <- own$nMajor
      minor[rows] <- own$nMinor
    }
  }
  write(fit, major, minor)
  which(diff(level) != 0 | diff(major) != 0 | diff(minor) != 0)
}
