package dev.tenon.api.join;

/** One side of a join. Its text is what {@code --leader} and {@code --follower} take. */
public sealed interface JoinInput {
  /** What the text of a source starts with. */
  String SOURCE = "source:";

  /** What that of another party starts with. */
  String PEER = "peer:";

  /** A file, a folder or a glob. */
  record Files(String path) implements JoinInput {
    @Override
    public String toString() {
      return path;
    }
  }

  record Source(String name) implements JoinInput {
    @Override
    public String toString() {
      return SOURCE + name;
    }
  }

  /** The other party, at {@code HOST:PORT}. */
  record Peer(String address) implements JoinInput {
    @Override
    public String toString() {
      return PEER + address;
    }
  }

  static JoinInput of(String text) {
    return text.startsWith(SOURCE)
        ? new Source(text.substring(SOURCE.length()))
        : text.startsWith(PEER) ? new Peer(text.substring(PEER.length())) : new Files(text);
  }
}
