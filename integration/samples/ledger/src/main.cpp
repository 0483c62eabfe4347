import report;

int close_year(ledger::Journal& journal);

int main() {
    ledger::Journal journal;
    return close_year(journal);
}
