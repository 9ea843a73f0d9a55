package dev.tenon.api.trainset;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.PATH;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import org.jspecify.annotations.Nullable;

/** Which rows a build keeps, and how it writes them. */
@WithBuilder
public record RowSpec(
    @Option(
            label = "SHARE",
            min = 0,
            max = 1,
            help = "Keep this share of the rows whose marks are all 0. Default: all.")
        @Nullable Double negativeRate,
    @Option(help = "Chooses those rows. Default: 0.") @Nullable Long seed,
    @Option(
            value = COLUMN,
            label = "NAME",
            help = "The column that undoes their sampling. Default: weight.")
        @Nullable String weightColumn,
    @Option(
            value = PATH,
            help = "Leave out the rows that this file lists, in every input that has its columns.")
        @Nullable String excludeKeys,
    @Option(otherwise = "parquet", help = "The output's format.") Format outFormat,
    @Option(help = "The output's, by default snappy for Parquet and else none.")
        @Nullable Compression compression,
    @Option(
            min = 1,
            max = 1_000_000,
            help = "Rows in a block. Default: 1000000 for Parquet, else 4096.")
        @Nullable Integer blockRows) {

  /** It starts from the defaults. */
  public static RowSpecBuilder builder() {
    return RowSpecBuilder.builder(SpecReader.with(RowSpec.class));
  }
}
